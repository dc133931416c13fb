import numpy as np
import pytest

from engine.analysis.confounding import check_confounding
from engine.analysis.summary import footprint_curves
from engine.report.confounding_figures import component_figure
from engine.settings import Settings
from engine.signal.curves import FootprintTable
from tests.engine.analysis.surveys import BUMP, survey

TERRAINS = np.repeat(["grass", "rainforest", "sand"], 20)


def check(labels, settings=None, **columns):
    cells = {name: tuple(map(str, column)) for name, column in columns.items()}
    footprints = FootprintTable(tuple(map(str, range(len(labels)))), tuple(map(str, labels)), cells)
    return check_confounding(footprints, settings or Settings())


def test_the_table_in_the_selection_papers_appendix_raises_it():
    counts = [300, 50, 5, 10]
    found = check(np.repeat(["one", "one", "two", "two"], counts), device=np.repeat([1, 2, 1, 2], counts))
    assert found.associations[0].balanced_accuracy == pytest.approx((300 / 350 + 10 / 15) / 2)
    assert "'device'" in found.warnings[0] and "76%, against 50%" in found.warnings[0]


def test_the_only_terrain_recorded_indoors_is_named():
    (warning,) = check(TERRAINS, site=np.where(TERRAINS == "sand", "indoors", "outdoors")).warnings
    assert "67%, against 33%" in warning and "with sand" in warning


def test_times_count_by_day_and_numbers_by_size():
    when = [f"2024-05-0{row // 20 + 1}T10:{row:02}:00" for row in range(60)]
    found = check(TERRAINS, recorded=when, temperature=np.linspace(10, 25, 60))
    assert [len(one.levels) for one in found.associations if one.confounded] == [3, 4]


def test_a_tiny_survey_that_is_wholly_confounded_raises_it():
    assert check(list("aabb"), day=[1, 1, 2, 2]).warnings


def test_chance_imbalance_seldom_raises_it():
    random = np.random.default_rng(1)
    surveys = ({"device": random.integers(2, size=60), "day": random.integers(8, size=60)} for _ in range(50))
    assert np.mean([bool(check(TERRAINS, **columns).warnings) for columns in surveys]) <= 0.08


def test_names_positions_and_unlabelled_footprints_are_passed_over():
    rows = np.arange(70)
    labels = [*TERRAINS, *[""] * 10]
    found = check(labels, note=[f"patch {row}" for row in rows], latitude=rows // 20, device=rows >= 60)
    assert found.associations == ()


def test_groups_that_repeat_a_terrain_are_no_fault_unless_the_model_ignores_them():
    assert not check(TERRAINS, group=np.arange(60) // 5).warnings
    assert check(TERRAINS, group=np.arange(60) // 20).warnings
    assert check(
        TERRAINS, Settings().changed(model={"preset": "published"}), group=np.arange(60) // 5
    ).warnings


def test_first_component_scores_show_a_device_within_one_terrain():
    device = np.arange(24) % 2
    curves = survey(
        np.random.default_rng(2), columns={"device": device}, extra=12 * device[:, None, None, None] * BUMP
    )
    (panel,) = component_figure(footprint_curves(curves, Settings()), Settings(), "a", "low").panels
    scores = panel.marks[0]
    assert panel.x_ticks == ("0", "1") and len(scores.y) == 12
    assert scores.y[scores.x < 0.5].max() < scores.y[scores.x > 0.5].min()
