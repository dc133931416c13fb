import numpy as np
import pytest

from engine.analysis.classify.folds import describe_folds, held_out_folds, inner_folds
from engine.errors import InputError
from engine.settings import Settings
from engine.signal.curves import FootprintTable

SETTINGS = Settings()


def table(labels, **columns):
    names = tuple(f"f{place:03}" for place in range(len(labels)))
    return FootprintTable(names, tuple(labels), {name: tuple(cells) for name, cells in columns.items()})


def is_whole(units, folds):
    return len(set(zip(units, folds, strict=True))) == len(set(units))


def test_terrains_are_spread_evenly():
    footprints = table("a" * 20 + "b" * 10)
    counts = np.zeros((5, 2))
    np.add.at(counts, (held_out_folds(footprints, SETTINGS), footprints.terrain_index), 1)
    assert (counts == [4, 2]).all()


@pytest.mark.parametrize("groups_a_terrain", [2, 3, 6, 12])
@pytest.mark.parametrize("count", [2, 5, 9])
def test_groups_stay_whole_in_outer_and_inner_folds(groups_a_terrain, count):
    labels = np.repeat(list("abc"), groups_a_terrain * 3)
    groups = np.repeat(np.arange(3 * groups_a_terrain), 3).astype(str)
    footprints, settings = table(labels, group=groups), SETTINGS.changed(classifier={"folds": count})
    folds = held_out_folds(footprints, settings)
    assert is_whole(groups, folds)
    for fold in np.unique(folds):
        training = folds != fold
        inner = inner_folds(footprints, settings, folds, training)
        assert set(labels[training]) == set("abc")
        assert (inner[~training] == -1).all() and len(set(inner[training])) > 1
        for rows in (training & (labels == label) for label in "abc"):
            assert len(set(groups[rows])) == 1 or is_whole(groups[rows], inner[rows])


def test_a_terrain_with_one_group_falls_back_to_footprints_and_says_so():
    footprints = table("a" * 6 + "b" * 6, group="xxxxxx" + "ppqqrr")
    folds = held_out_folds(footprints, SETTINGS)
    assert len(set(folds[:6])) > 1 and is_whole("ppqqrr", folds[6:])
    held_out, notes = describe_folds(footprints, SETTINGS, folds)
    assert held_out == "whole groups of 'group'"
    assert len(notes) == 1 and "'a' has a single group" in notes[0]


def test_stated_folds_are_used_and_split_groups_are_pointed_out():
    footprints = table("aaaabbbb", part="12121212", group="ppqqrrss")
    settings = SETTINGS.changed(classifier={"folds_from": " Part"})
    folds = held_out_folds(footprints, settings)
    assert folds.tolist() == [0, 1] * 4
    assert "split groups" in describe_folds(footprints, settings, folds)[1][0]


@pytest.mark.parametrize(
    ("columns", "message"),
    [({}, "no column 'part'"), ({"part": "1111"}, "single fold"), ({"part": ["1", "", "2", "2"]}, "'f001'")],
)
def test_unusable_folds_are_refused(columns, message):
    with pytest.raises(InputError, match=message):
        held_out_folds(table("aabb", **columns), SETTINGS.changed(classifier={"folds_from": "part"}))
