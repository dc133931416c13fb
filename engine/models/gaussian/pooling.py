"""Sufficient statistics, so that a sweep costs the same however many echoes there are.

Footprints of one terrain, group and shape have the same covariance. An orthogonal rotation turns any number
of them into a few rows with the same likelihood: one for their mean, each covariate and each channel.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ...arrays import Bools, Floats, Ints
from ..lanes import to_blocks
from ..layout import COMPONENTS, Layout

# A row's cells, the slots of its variances, the weight of its group's effect, and how many it stands for.
ROW = np.dtype(
    [(name, np.int64) for name in ("first", "stop", *COMPONENTS)]
    + [("loading", np.float32), ("footprints", np.float32)]
)


class Pooled(NamedTuple):
    rows: np.ndarray  # of ROW, by group. An absent component has the slot after the last, which holds zero.
    group_starts: Ints  # (groups + 1,)
    affects: Bools  # (variances, groups)
    inverse_pings: Floats  # (cells,)
    matrix: Floats  # (cells, effects)
    means: Floats  # (block, cell, lane)
    within_squares: Floats  # (block, variance, lane)
    within_freedom: Floats  # (variances,)


def pool(layout: Layout, means: Floats, squares: Floats) -> Pooled:
    """Each cell's mean and its sum of squares about that are (cells, coefficients)."""
    rows, groups, parts = [], [], []
    filled = 0
    for (group, terrain, *_), cells in sorted(_alike_cells(layout).items()):
        matrix, values, loadings, counts = _rotated(layout, np.array(cells), means)
        slots = [
            layout.slots[name][terrain] if name in layout.slots else layout.variances for name in COMPONENTS
        ]
        for row in range(len(counts)):
            rows.append((filled, filled + len(cells[0]), *slots, loadings[row], counts[row]))
            groups.append(group)
            parts.append((1 / layout.pings[cells[0]], matrix[row], values[row]))
            filled += len(cells[0])
    table = np.array(rows, ROW)
    affects = np.zeros((layout.variances + 1, groups[-1] + 1), bool)
    for name in COMPONENTS:
        affects[table[name], groups] = True
    inverse_pings, matrix, values = (
        np.concatenate(part).astype(np.float32) for part in zip(*parts, strict=True)
    )
    members = layout.slots["ping"][layout.terrain] == np.arange(layout.variances)[:, None]
    return Pooled(
        table,
        np.searchsorted(groups, np.arange(groups[-1] + 2)),
        affects[:-1],
        inverse_pings,
        matrix,
        to_blocks(values),
        to_blocks(members @ squares),
        (members @ (layout.pings - 1)).astype(np.float32),
    )


def _alike_cells(layout: Layout) -> dict[tuple[int, ...], list[Ints]]:
    """The cells of each footprint, gathered by group, terrain, channels and pings."""
    alike: dict[tuple[int, ...], list[Ints]] = defaultdict(list)
    means_only = layout.matrix[:, : layout.effects - layout.covariates.shape[1]]
    kind = np.unique(means_only, axis=0, return_inverse=True)[1]
    pings = layout.pings
    for cells in np.split(np.arange(len(kind)), np.flatnonzero(np.diff(layout.footprint)) + 1):
        alike[layout.group[cells[0]], layout.terrain[cells[0]], *kind[cells], *pings[cells]].append(cells)
    return alike


def _rotated(layout: Layout, cells: Ints, means: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The design, values, loadings and counts of the rows that stand for (footprints, channels) cells."""
    footprints, channels = cells.shape
    matrix, values, ones = layout.matrix[cells], means[cells].astype(float), np.ones(footprints)
    between = np.column_stack([ones, layout.covariates[layout.footprint[cells[:, 0]]]])
    if footprints <= between.shape[1] + channels:
        return matrix, values, ones, ones
    rotation = np.linalg.qr(between).Q.T
    fitted = np.tensordot(rotation, values, 1)
    residuals = values - np.tensordot(rotation.T, fitted, 1)
    triangle = np.transpose(np.linalg.qr(residuals.transpose(2, 0, 1), mode="r"), (1, 2, 0))
    return (
        np.concatenate([np.tensordot(rotation, matrix, 1), np.zeros_like(matrix[:channels])]),
        np.concatenate([fitted, triangle]),
        np.concatenate([rotation @ ones, np.zeros(channels)]),
        np.concatenate([ones[: len(rotation)], np.zeros(channels - 1), [footprints - len(rotation)]]),
    )
