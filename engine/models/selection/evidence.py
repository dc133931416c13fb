"""Rows that repeat one another must count once, or chance differences would pass for terrain."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...settings import Settings
from ...signal.curves import FootprintTable
from ..design import group_index


@dataclass(frozen=True, eq=False)
class Evidence:
    """The independent cases that the likelihood is taken over. Each is the mean of some rows."""

    rows: Ints  # those that are used
    case: Ints  # of each of those
    first_rows: Ints  # of each case

    def means(self, values: Floats) -> Floats:
        totals = np.zeros((len(self.first_rows), values.shape[1]))
        np.add.at(totals, self.case, values[self.rows])
        return totals / np.bincount(self.case)[:, None]


def independent_evidence(
    footprints: FootprintTable, footprint: Ints, batch: Ints, settings: Settings
) -> Evidence:
    """`footprint` and `batch` are those of each row."""
    terrain = footprints.terrain_index[footprint]
    rows = np.flatnonzero(_counted_once(footprint, terrain, batch))
    cases = np.column_stack([_units(footprints, settings)[footprint], terrain, batch])[rows]
    _, firsts, case = np.unique(cases, axis=0, return_index=True, return_inverse=True)
    return Evidence(rows, case, rows[firsts])


def _counted_once(footprint: Ints, terrain: Ints, batch: Ints) -> Bools:
    """A footprint that several instruments measured goes to the one that has least of its terrain so far."""
    if len(footprint) == footprint.max() + 1:
        return np.ones(len(footprint), bool)
    used, held = np.zeros(len(footprint), bool), np.zeros((batch.max() + 1, terrain.max() + 1))
    for rows in sorted(np.split(np.arange(len(footprint)), np.flatnonzero(np.diff(footprint)) + 1), key=len):
        row = rows[held[batch[rows], terrain[rows]].argmin()]
        used[row] = True
        held[batch[row], terrain[row]] += 1
    return used


def _units(footprints: FootprintTable, settings: Settings) -> Ints:
    """Each footprint's group if that holds one terrain, and the terrain has others. Else it stands alone."""
    alone, group, terrain = (
        np.arange(len(footprints)),
        group_index(footprints, settings),
        footprints.terrain_index,
    )
    if group is None:
        return alone
    counts = np.zeros((group.max() + 1, terrain.max() + 1))
    np.add.at(counts, (group, terrain), 1)
    pooled = (counts == counts.sum(axis=1, keepdims=True)) & (np.count_nonzero(counts, axis=0) > 1)
    return np.where(pooled[group, terrain], len(alone) + group, alone)
