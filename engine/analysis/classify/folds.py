"""Splits that hold out whole footprints or whole groups, never single pings."""

import numpy as np

from ...arrays import Bools, Ints
from ...errors import InputError
from ...models.design import group_column, group_index
from ...settings import Settings
from ...signal.curves import FootprintTable

INNER_FOLDS = 5
FEWEST_SHARED_FOLDS = 3


def held_out_folds(footprints: FootprintTable, settings: Settings) -> Ints:
    """Each labelled footprint's fold, from 0, with the terrains spread evenly over the folds."""
    if (column := _folds_column(footprints, settings)) is not None:
        return _stated_folds(footprints, column)
    units = independent_units(footprints, settings)
    return _deal(units, footprints.terrain_index, settings.classifier.folds, settings.seed)


def independent_units(footprints: FootprintTable, settings: Settings) -> Ints:
    """Each footprint's group, from 0. It stands alone if it has none, or if its terrain has only one."""
    return _split_lone_terrains(_groups(footprints, settings), footprints.terrain_index)


def inner_folds(footprints: FootprintTable, settings: Settings, outer: Ints, training: Bools) -> Ints:
    """Folds within the `training` footprints, and -1 elsewhere.

    They are the other outer folds where those will serve, so that one model is shared by two outer
    folds, and so that calibration meets footprints as new as those that validation meets.
    """
    terrain = footprints.terrain_index[training]
    inner = outer[training] % INNER_FOLDS
    splits = np.count_nonzero(_spans(inner, terrain) > 1)
    if len(np.unique(inner)) < FEWEST_SHARED_FOLDS or splits < 2:
        units = independent_units(footprints.take(np.flatnonzero(training)), settings)
        inner = _deal(units, terrain, INNER_FOLDS, settings.seed)
    folds = np.full(len(footprints), -1)
    folds[training] = inner
    return folds


def describe_folds(
    footprints: FootprintTable, settings: Settings, folds: Ints
) -> tuple[str, tuple[str, ...]]:
    """What was held out, and anything that makes the result flatter or wrong the classifier."""
    group, stated = group_column(footprints, settings), _folds_column(footprints, settings)
    groups, terrain = _groups(footprints, settings), footprints.terrain_index
    notes = []
    if stated is not None:
        held_out = f"the folds in column '{stated}'"
        if (_spans(folds, groups) > 1).any():
            notes.append(
                f"The folds in '{stated}' split groups of '{group}', so accuracy on new groups may be lower."
            )
    elif group is not None:
        held_out = f"whole groups of '{group}'"
        lone = (_spans(groups, terrain) == 1) & (np.bincount(terrain) > 1)
        notes += [
            f"'{footprints.terrains[place]}' has a single group, so its footprints were held out one by one. "
            "Its accuracy on new groups may be lower."
            for place in np.flatnonzero(lone)
        ]
    else:
        held_out = "whole footprints"
    notes += [
        f"All of '{footprints.terrains[place]}' lies in one fold, so it was never trained on when it was "
        "tested, and counts as wrong. Record more of it."
        for place in np.flatnonzero(_spans(folds, terrain) == 1)
    ]
    return held_out, tuple(notes)


def _folds_column(footprints: FootprintTable, settings: Settings) -> str | None:
    if not settings.classifier.folds_from:
        return None
    column = settings.classifier.folds_from.strip().lower()
    if column not in footprints.columns:
        found = ", ".join(f"'{name}'" for name in footprints.columns) or "none"
        raise InputError(f"There is no column '{column}' to take folds from. The columns are: {found}.")
    return column


def _stated_folds(footprints: FootprintTable, column: str) -> Ints:
    cells = footprints.columns[column]
    if "" in cells:
        raise InputError(f"Footprint '{footprints.names[cells.index('')]}' has no fold in column '{column}'.")
    names, folds = np.unique(cells, return_inverse=True)
    if len(names) < 2:
        raise InputError(f"Column '{column}' names a single fold, and validation needs two or more.")
    return folds


def _groups(footprints: FootprintTable, settings: Settings) -> Ints:
    groups = group_index(footprints, settings)
    return np.arange(len(footprints)) if groups is None else groups


def _split_lone_terrains(groups: Ints, terrain: Ints) -> Ints:
    alone, own_units = _spans(groups, terrain)[terrain] == 1, len(groups) + np.arange(len(groups))
    return np.unique(np.where(alone, own_units, groups), return_inverse=True)[1]


def _spans(parts: Ints, owner: Ints) -> Ints:
    """How many different parts each owner has."""
    return np.bincount(np.unique(np.column_stack([owner, parts]), axis=0)[:, 0])


def _deal(units: Ints, terrain: Ints, folds: int, seed: int) -> Ints:
    """Largest units first, each to the fold that has least of its terrains."""
    contents = np.zeros((units.max() + 1, terrain.max() + 1))
    np.add.at(contents, (units, terrain), 1)
    shares = contents / np.maximum(contents.sum(axis=0), 1)
    shuffled = np.random.default_rng(seed).permutation(len(contents))
    held = np.zeros((min(folds, len(contents)), contents.shape[1]))
    fold_of_unit = np.zeros(len(contents), dtype=np.int64)
    for unit in shuffled[np.argsort(-shares[shuffled].max(axis=1), kind="stable")]:
        fold = np.lexsort((held.sum(axis=1), held @ shares[unit]))[0]
        held[fold] += contents[unit]
        fold_of_unit[unit] = fold
    return fold_of_unit[units]
