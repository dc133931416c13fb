"""The echo viewer, by mouse and keyboard."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt


@pytest.fixture
def page(window, state, settle, qtbot):
    window.show_page("echoes")
    with qtbot.waitActive(window):
        window.activateWindow()
    settle()
    return window.page("echoes")


@pytest.fixture
def press(page, qtbot, settle):
    def press_keys(*keys):
        page.image.canvas.setFocus()
        for key in keys:
            qtbot.keyClick(page.image.canvas, key)
            settle()

    return press_keys


def pixel(card, x, y):
    return card.canvas.mapFromScene(card.view.mapViewToScene(QPointF(x, y)))


@pytest.fixture
def drag(qtbot):
    """Presses and moves. It returns what lets go."""

    def hold(card, start, end):
        surface, first, last = card.canvas.viewport(), pixel(card, *start), pixel(card, *end)
        qtbot.mouseMove(surface, first)
        qtbot.wait(30)
        qtbot.mousePress(surface, Qt.MouseButton.LeftButton, pos=first)
        for point in ((first + last) / 2, last):
            qtbot.wait(30)  # pyqtgraph drops moves that come too fast
            qtbot.mouseMove(surface, point)
        return lambda: qtbot.mouseRelease(surface, Qt.MouseButton.LeftButton, pos=last)

    return hold


def test_stepping_labelling_and_excluding_from_the_keyboard(page, state, press, answers):
    press(Qt.Key.Key_Down, Qt.Key.Key_Right, Qt.Key.Key_C)
    assert state.selection == ("grass_02",)
    assert (page.bar.ping.text(), page.bar.channel.currentText()) == ("Ping 2 of 4", "40 kHz")
    assert page.waveform.caption.text().startswith("grass_02.wav")

    press(Qt.Key.Key_3, Qt.Key.Key_X)
    assert "grass_02" in state.recordings.named("sand") and state.excluded == {"grass_02"}
    assert page.bar.exclude.text() == "Include"
    answers.append("<b>bog</b> & fen")
    press(Qt.Key.Key_L)
    assert page.bar.terrain.currentText() == "<b>bog</b> & fen"

    for _ in range(3):
        state.document.undo_stack.undo()
    assert "grass_02" in state.recordings.named("grass") and not state.excluded


def test_clicking_the_image_picks_that_ping_in_every_view(page, state, qtbot, settle):
    qtbot.mouseClick(page.image.canvas.viewport(), Qt.MouseButton.LeftButton, pos=pixel(page.image, 5, 30.5))
    settle()
    assert (state.selection, page.place.ping) == (("rainforest_02",), 2)
    curves = state.recordings.prepared.curves
    drawn = np.interp(curves.x, *page.waveform.envelope.getData())
    assert np.abs(drawn - curves.values[page.place.echo]).max() < 0.05 * drawn.max()


def test_the_time_axes_are_linked(page):
    page.waveform.view.setXRange(3, 6, padding=0)
    assert page.image.view.viewRange()[0] == page.overlays.view.viewRange()[0] == [3, 6]


def test_dragging_the_echo_window(page, state, drag, settle):
    end = state.recordings.prepared.curves.x[-1]
    let_go = drag(page.waveform, (end, -0.2), (9, -0.2))
    assert " m" in page.waveform.caption.text() and state.settings.echoes.window_end is None
    assert page.image.trimmed[1].isVisible() and page.image.trimmed[1].getRegion()[0] == pytest.approx(
        9, abs=0.1
    )
    let_go()
    settle()
    assert state.recordings.prepared.curves.x[-1] == pytest.approx(9, abs=0.1)
    state.document.undo_stack.undo()
    settle()
    assert page.waveform.echo_window.getRegion()[1] == pytest.approx(end)


def test_dragging_a_band_previews_it_and_keeps_its_name(page, state, drag, settle):
    low = state.recordings.prepared.recipe.channels[0].band.low / 1000
    before = page.waveform.envelope.getData()[1].max()
    let_go = drag(page.spectrum, (low, -50), (24, -50))
    assert page.waveform.envelope.getData()[1].max() < 0.7 * before
    let_go()
    settle()
    recipe = state.recordings.prepared.recipe
    assert recipe.channels[0].band.low == pytest.approx(24_000, abs=400)
    assert recipe.channel_names == ("25 kHz", "40 kHz")


def test_a_threshold_that_finds_nothing_can_be_put_right(page, state, drag, settle):
    assert page.waveform.caption.text().endswith("4 pings found")
    top = page.waveform.view.viewRange()[1][1]
    let_go = drag(page.waveform, (1, page.waveform.threshold.value()), (1, 0.97 * top))
    assert page.waveform.caption.text().endswith("0 pings found")
    let_go()
    settle()
    assert page.problem.isVisible() and page.form.isVisible() and not page.viewer.isVisible()
    state.document.undo_stack.undo()
    settle()
    assert page.viewer.isVisible() and not page.form.isVisible()


@pytest.mark.parametrize(
    ("mode", "names"),
    [
        (0, {"grass", "rainforest", "sand", "grass_01"}),
        (1, {"pings of grass_01", "ping 1"}),
        (2, {"25 kHz", "40 kHz"}),
    ],
)
def test_overlays(page, mode, names):
    page.overlays.mode.setCurrentIndex(mode)
    page.overlays.refresh()
    assert {mark.name for mark in page.overlays.figure.panels[0].marks} - {""} == names


def test_range_follows_the_medium(page, state, settle):
    state.change_settings("Go under water", echoes={"medium": "water", "temperature": 10})
    settle()
    assert page.overlays.figure.panels[0].metres_per_x == pytest.approx(1447 / 2000, rel=1e-3)


def test_flags_are_listed_excluded_together_and_taken_back(window, settle, tmp_path):
    levels = np.repeat([1, 0.01], [25, 15])
    np.savez(
        tmp_path / "curves.npz",
        signals=levels[:, None] * np.hanning(50),
        label=np.repeat(["a", "b"], 20),
        footprint=[f"patch {place:02}" for place in range(40)],
    )
    window.state.open_recordings(tmp_path / "curves.npz")
    window.show_page("echoes")
    page = window.page("echoes")
    page.flags_button.click()
    settle()
    assert "mostly in one class" in page.banner.messages[0] and not page.waveform.isVisible()
    page.place.next_flagged()
    page.flags.exclude.click()
    settle()
    assert window.state.selection == ("patch 25",) and len(window.state.excluded) == 15
    assert page.banner.messages == () and set(page.flags.table.table.column("Terrain")) == {"excluded"}
    page.flags.include.click()
    assert not window.state.excluded
