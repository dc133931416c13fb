"""Open, fit, export and classify, by clicking."""

import csv

import numpy as np
from PySide6.QtCore import Qt
from typer.testing import CliRunner

from engine.simulate.survey import simulate_survey, write_survey
from engine.store.model_file import load_model
from sonargui.cli.commands import app
from sonargui.pages.catalogue import PAGES

LEFT = Qt.MouseButton.LeftButton


def command(*arguments):
    outcome = CliRunner().invoke(app, list(map(str, arguments)))
    assert outcome.exit_code == 0, outcome.output


def predictions(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["footprint"]: row for row in csv.DictReader(file)}


def test_clicking_through_gives_the_command_lines_numbers(
    new_window, qtbot, answers, settle, recordings, tmp_path
):
    def click(window, button, answer=None):
        answers.extend([answer] if answer else [])
        assert button.isVisible()
        assert button.isEnabled()
        qtbot.mouseClick(button, LEFT)
        settle(window)

    write_survey(simulate_survey(footprints=2, pings=4, seed=5), tmp_path / "new")
    office = new_window()
    click(office, office.welcome.open_button, recordings)
    assert office.page_name == "echoes"
    steps = office.workspace.steps
    qtbot.mouseClick(
        steps.viewport(), LEFT, pos=steps.visualItemRect(steps.item(list(PAGES).index("fit"))).center()
    )
    settle(office)
    click(office, office.page("fit").fit_button)
    assert "Converged" in office.page("fit").run.verdict.messages[0]
    click(office, office.page("fit").export_button, tmp_path / "window.h5")
    office.close()

    field = new_window()  # with the model file alone
    click(field, field.welcome.classify_button)
    page = field.page("field")
    click(field, page.chooser.model_button, tmp_path / "window.h5")
    click(field, page.chooser.folder_button, tmp_path / "new")
    click(field, page.classify_button)
    answers.append(tmp_path / "window.csv")
    page.export_button.menu().actions()[0].trigger()
    settle(field)

    command("fit", recordings, "-o", tmp_path / "command.h5")
    command("classify", tmp_path / "command.h5", tmp_path / "new", "-o", tmp_path / "command.csv")
    clicked, typed = (load_model(tmp_path / name).fit.posterior for name in ("window.h5", "command.h5"))
    for name in typed:
        np.testing.assert_array_equal(clicked[name], typed[name])
    clicked, typed = predictions(tmp_path / "window.csv"), predictions(tmp_path / "command.csv")
    assert len(typed) == 6
    assert {name: {key: row[key] for key in typed[name]} for name, row in clicked.items()} == typed
