"""How echoes nest in footprints and groups, and which variances that lets the data identify.

A cell is the pings of one footprint in one channel.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..settings import Settings
from ..signal.curves import Curves
from .design import Design, group_column, group_index, recorded_channels

COMPONENTS = ("group", "footprint", "footprint_channel", "ping")
PLAIN_NAMES = {name: name.replace("_", "-by-") for name in COMPONENTS}


@dataclass(frozen=True, eq=False)
class Layout:
    starts: Ints  # (cells + 1,) the first echo of each cell
    footprint: Ints  # (cells,)
    terrain: Ints  # (cells,)
    group: Ints  # (cells,) the terrain stands in when there is no group effect
    matrix: Floats  # (cells, effects)
    covariates: Floats  # (footprints, covariates)
    slots: dict[str, Ints]  # by component, outermost first: each terrain's place among the variances
    freedom: Floats  # (variances,) the degrees of freedom behind each
    notes: tuple[str, ...]

    @property
    def pings(self) -> Ints:
        return np.diff(self.starts)

    @property
    def effects(self) -> int:
        return self.matrix.shape[1]

    @property
    def variances(self) -> int:
        return len(self.freedom)

    def is_by_cell(self, component: str) -> bool:
        return self.units(component).max() + 1 == len(self.footprint)

    def units(self, component: str) -> Ints:
        """(cells,) which of a component's random effects each cell shares."""
        shared = {"group": self.group, "footprint": self.footprint}
        return shared.get(component, np.arange(len(self.footprint)))


def build_layout(curves: Curves, design: Design, settings: Settings) -> Layout:
    footprints = curves.footprints
    key = curves.footprint * len(curves.channels) + curves.channel
    starts = np.append(np.flatnonzero(np.diff(key, prepend=-1)), len(key))
    footprint, channel = curves.footprint[starts[:-1]], curves.channel[starts[:-1]]
    terrain, covariates = footprints.terrain_index, design.covariate_matrix(footprints)
    between = np.hstack([np.eye(len(design.terrains))[terrain], covariates])
    if design.strict and design.covariates and len(footprints) <= between.shape[1]:
        columns = ", ".join(dict.fromkeys(repr(covariate.column) for covariate in design.covariates))
        raise InputError(f"There are too few footprints to estimate {columns}. Leave a covariate out.")

    published = settings.model.preset == "published"
    group = None if published else group_index(footprints, settings)
    notes = [] if published else _missing_channel_notes(curves)
    group_freedom = 0 if group is None else _group_freedom(between, group)
    if group is not None and not group_freedom:
        notes.append(
            f"The model has no effect for '{group_column(footprints, settings)}': "
            "its groups cannot be told apart from the terrains, covariates or single footprints."
        )
    if group is None or not group_freedom:
        group = terrain

    freedom = _freedom_by_terrain(curves, terrain[footprint], group)
    if published:
        within = len(key) - len(footprints) - (len(design.mean_names) - len(design.terrains))
        freedom = {"footprint": freedom["footprint"].sum(keepdims=True), "ping": np.array([within])}
    freedom, dropped = _identified({"group": np.array([group_freedom]), **freedom})
    slots: dict[str, Ints] = {}
    first = 0
    for name, counts in freedom.items():
        slots[name] = first + np.arange(len(design.terrains)) % len(counts)
        first += len(counts)
    return Layout(
        starts,
        footprint,
        terrain[footprint],
        group[footprint],
        design.matrix(footprints, footprint, channel),
        covariates,
        slots,
        np.concatenate(list(freedom.values())).astype(float),
        (*notes, *dropped),
    )


def _freedom_by_terrain(curves: Curves, cell_terrain: Ints, group: Ints) -> dict[str, Ints]:
    terrain = curves.footprints.terrain_index
    footprints, cells = np.bincount(terrain), np.bincount(cell_terrain)
    groups = np.bincount(np.unique([terrain, group], axis=1)[0])
    contrasts = recorded_channels(curves).sum(axis=1) - 1
    # Groups that span terrains are known from the other terrains, and cost each only its share.
    spent = np.maximum(groups * (group.max() + 1) // groups.sum(), 1)
    return {
        "footprint": footprints - spent,
        "footprint_channel": np.maximum(cells - footprints - contrasts, 0),
        "ping": np.bincount(terrain[curves.footprint]) - cells,
    }


def _group_freedom(between: Floats, group: Ints) -> int:
    """Zero unless groups differ beyond the fixed effects, and footprints beyond their groups."""
    within = between - unit_means(between, group)[group]
    rank = group.max() + 1 + np.linalg.matrix_rank(within, tol=1e-6)
    return int(rank - between.shape[1]) if rank < len(group) else 0


def _identified(freedom: dict[str, Ints]) -> tuple[dict[str, Ints], list[str]]:
    """Components without replicates drop out, and the innermost that is left becomes the residual."""
    kept = {name: counts for name, counts in freedom.items() if counts.sum() > 0}
    if not kept:
        raise InputError("There are too few echoes to tell how much they vary. Record more footprints.")
    notes = []
    if "footprint" not in kept:
        notes.append("With one footprint of each terrain, the model cannot tell how much footprints vary.")
    if "ping" not in kept:
        notes.append("No ping is repeated, so the ping variance also holds the variation above it.")
        kept["ping"] = kept.pop(list(kept)[-1])
    return kept, notes


def _missing_channel_notes(curves: Curves) -> list[str]:
    return [
        f"There are no echoes of {curves.footprints.terrains[terrain]} in {curves.channels[channel]}, "
        "so its mean there is that of its other channels."
        for terrain, channel in np.argwhere(~recorded_channels(curves))
    ]


def unit_means(values: Floats, unit: Ints) -> Floats:
    """The mean of the rows of each unit. Units count from 0, and none is empty."""
    order, counts = np.argsort(unit, kind="stable"), np.bincount(unit)
    return np.add.reduceat(values[order], np.cumsum(counts) - counts) / counts[:, None]
