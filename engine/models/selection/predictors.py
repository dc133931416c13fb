"""Channels or range windows as functional predictors, each summed up in a few scores."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...arrays import Floats, Ints
from ...settings.selection import SelectionSettings
from ...signal.curves import Curves
from .rows import Rows

WINDOWS_OF_LONE_CHANNEL = 6
FEWEST_WINDOW_POINTS = 2
FEWEST_SCORES, MOST_SCORES = 3, 10
SCORE_VARIANCE, LEAST_SCORE_VARIANCE = 0.4, 0.1
FEW_PREDICTORS = 4
SMOOTHING_COSINES = 48  # principal components are sought among curves this smooth
ROUNDING = 1e-6  # of a curve's size: less variation than this is only float32's rounding


@dataclass(frozen=True, eq=False)
class Predictor:
    """One stretch of one channel."""

    name: str
    channel: str
    start: int  # its first point on the grid
    basis: Floats  # (points, scores), scaled so that all scores vary alike within training batches
    centres: Floats  # (batches, scores)

    @property
    def points(self) -> slice:
        return slice(self.start, self.start + len(self.basis))

    def scores(self, rows: Rows, batch: Ints) -> Floats:
        """About the centre of each row's batch, which is where a row without this channel is put."""
        if self.channel not in rows.channels:
            return np.zeros((len(batch), self.basis.shape[1]))
        curves = rows.curves[:, rows.channels.index(self.channel), self.points]
        return np.nan_to_num(curves @ self.basis - self.centres[batch])


def find_predictors(
    curves: Curves, rows: Rows, batch: Ints, settings: SelectionSettings
) -> tuple[Predictor, ...]:
    """Blind to the labels. Adding any one curve to all the rows of a batch changes none of their scores."""
    channels = rows.curves.shape[1]
    windows = settings.windows or (1 if channels > 1 else WINDOWS_OF_LONE_CHANNEL)
    count = settings.components or int(np.clip(np.sqrt(len(batch)), FEWEST_SCORES, MOST_SCORES))
    predictors = []
    for channel, extent in enumerate(rows.observed):
        first, points = int(extent.argmax()), int(extent.sum())
        pieces = max(1, min(windows, points // FEWEST_WINDOW_POINTS))
        edges = first + np.arange(pieces + 1) * points // pieces
        names = [rows.channels[channel]] if pieces == 1 else _window_names(curves, edges)
        for name, (start, stop) in zip(names, pairwise(edges.tolist()), strict=True):
            basis, centres = _fit_basis(rows.curves[:, channel, start:stop], batch, count, settings.basis)
            prefix = f"{rows.channels[channel]}, " if pieces > 1 and channels > 1 else ""
            predictors.append(Predictor(prefix + name, rows.channels[channel], start, basis, centres))
    # Many predictors share the variance of a few, or their prior would make every label all but certain.
    sd = max(SCORE_VARIANCE * min(FEW_PREDICTORS / len(predictors), 1), LEAST_SCORE_VARIANCE) ** 0.5
    return tuple(replace(one, basis=sd * one.basis, centres=sd * one.centres) for one in predictors)


def _window_names(curves: Curves, edges: Ints) -> list[str]:
    """With just enough decimals to tell the windows apart."""
    firsts, lasts = curves.x[edges[:-1]], curves.x[edges[1:] - 1]
    narrowest = max(float(np.abs(lasts - firsts).min()), np.finfo(float).tiny)
    decimals = max(0, 1 - int(np.floor(np.log10(narrowest))))
    ends = [[f"{round(float(x), decimals):.15g}" for x in side] for side in (firsts, lasts)]
    return [f"{first} to {last} {curves.x_unit}".strip() for first, last in zip(*ends, strict=True)]


def _fit_basis(curves: Floats, batch: Ints, count: int, kind: str) -> tuple[Floats, Floats]:
    present = np.isfinite(curves).all(axis=1)
    members = np.eye(batch.max() + 1)[batch[present]]
    sizes = members.sum(axis=0)
    basis = _cosines(curves.shape[1], count if kind == "cosine" else max(count, SMOOTHING_COSINES))
    if not present.any() or not basis.size:
        return basis[:, :0], np.zeros((len(sizes), 0))
    scores = curves[present] @ basis
    centres = members.T @ scores / np.maximum(sizes, 1)[:, None]
    centres[sizes == 0] = scores.mean(axis=0)
    deviations = scores - members @ centres
    rotation = np.eye(basis.shape[1])
    if kind == "principal":
        rotation = np.linalg.svd(deviations, full_matrices=False)[2][:count].T
        # A component's sign is arbitrary, and would otherwise follow the machine's LAPACK.
        rotation = rotation * np.sign(rotation[np.abs(rotation).argmax(axis=0), np.arange(rotation.shape[1])])
    freedom = max(len(scores) - int(np.count_nonzero(sizes)), 1)
    spread = np.sqrt(((deviations @ rotation) ** 2).sum(axis=0) / freedom)
    varies = spread > ROUNDING * np.sqrt(np.mean(curves[present] ** 2))
    rotation = rotation[:, varies] / spread[varies]
    return basis @ rotation, centres @ rotation


def _cosines(points: int, count: int) -> Floats:
    """Orthonormal columns, from the constant up."""
    waves = np.cos(
        np.pi * np.outer((np.arange(points) + 0.5) / max(points, 1), np.arange(min(count, points)))
    )
    return waves / np.linalg.norm(waves, axis=0)
