import pytest

from sonargui.pages.compare.stored import comparisons_getter


@pytest.fixture
def page(window, state, settle):
    quick = {"echoes": {"points": 64}, "sampling": {"sweep_limit": 50}, "inference": {"stretches": 2}}
    state.change_settings("Go faster", **quick)
    window.show_page("compare")
    settle()
    return window.page("compare")


def test_one_click_runs_every_comparison_and_keeps_it(page, state, settle):
    page.run_button.click()
    settle()
    models, parts, sensitivity = page.studies
    for study in page.studies:
        page.tabs.setCurrentWidget(study)
        settle()
    assert len(models.table.view.table.rows) == 4
    assert parts.channel_table.view.table.column("channel") == ["25 kHz", "40 kHz", "all together"]
    runs = [panel.title for panel in sensitivity.view.figure.panels]
    assert runs[:4] == ["as set", "32 grid points", "128 grid points", "db10 wavelet"]
    assert len(comparisons_getter(state.results, sensitivity.result)()) == 3

    state.set_excluded(["sand_01"], True)
    settle()
    assert "out of date" in page.banner.messages[0]


def test_discarding_one_run_discards_the_sensitivity_analysis(page, state, settle):
    sensitivity = page.studies[2]
    page.tabs.setCurrentWidget(sensitivity)
    sensitivity.run()
    assert len(state.jobs.active) > 5
    sensitivity.refresh()
    sensitivity.progress.discard_button.click()
    settle()
    assert sensitivity.result is None and sensitivity.can_run
    assert sensitivity.placeholder.isVisible()
