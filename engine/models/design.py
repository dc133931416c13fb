"""The fixed effects: terrain means, channel contrasts and covariates."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from ..settings import Settings
from ..signal.curves import Curves, FootprintTable

ALIASED_BELOW = 1e-3  # the share of a column's length that the earlier columns must leave unexplained


@dataclass(frozen=True)
class Covariate:
    """One column of the design: a number, or one level of a category against its first level."""

    column: str
    level: str | None
    levels: tuple[str, ...]  # all that training saw; empty for a number
    centre: float
    spread: float

    @property
    def name(self) -> str:
        return self.column if self.level is None else f"{self.column}: {self.level} - {self.levels[0]}"

    def code(self, footprints: FootprintTable, strict: bool = True) -> Floats:
        """Centred and scaled as in training. Unless `strict`, an unseen level counts as average."""
        values = []
        for footprint, cell in zip(footprints.names, _filled_cells(footprints, self.column), strict=True):
            if self.level is None:
                value, expected = _number(cell), "a number"
            else:
                unseen = None if strict else self.centre
                value = float(cell == self.level) if cell in self.levels else unseen
                expected = f"one that the model was fitted with ({', '.join(self.levels)})"
            if value is None:
                raise InputError(f"Footprint {footprint}: its {self.column}, '{cell}', is not {expected}.")
            values.append(value)
        return (np.array(values) - self.centre) / self.spread


@dataclass(frozen=True, eq=False)
class Design:
    terrains: tuple[str, ...]
    channels: tuple[str, ...]
    mean_names: tuple[str, ...]  # the terrains, and then the contrasts between channels
    mean_coding: Floats  # (terrains, channels, mean effects)
    covariates: tuple[Covariate, ...]
    strict: bool

    @property
    def covariate_names(self) -> tuple[str, ...]:
        return tuple(covariate.name for covariate in self.covariates)

    @property
    def effects(self) -> tuple[str, ...]:
        return self.mean_names + self.covariate_names

    def covariate_matrix(self, footprints: FootprintTable) -> Floats:
        """(footprints, covariates), zero for the average training footprint."""
        columns = [covariate.code(footprints, self.strict) for covariate in self.covariates]
        return np.reshape(columns, (len(columns), len(footprints))).T

    def matrix(self, footprints: FootprintTable, footprint: Ints, channel: Ints) -> Floats:
        """One row for each pair of a training footprint and a channel."""
        means = self.mean_coding[footprints.terrain_index[footprint], channel]
        return np.hstack([means, self.covariate_matrix(footprints)[footprint]])


def build_design(curves: Curves, settings: Settings, strict: bool = True) -> Design:
    """Refuses a design that cannot be estimated. Unless `strict`, covariates at fault drop out instead."""
    footprints = curves.footprints
    if not len(footprints) or "" in footprints.labels:
        raise InputError("Every footprint needs a terrain label before a model can be fitted to it.")
    recorded = recorded_channels(curves)
    names, coding = _mean_coding(footprints.terrains, curves.channels, recorded, settings)
    covariates = code_covariates(footprints, settings, strict)
    design = Design(footprints.terrains, curves.channels, names, coding, covariates, strict)
    cells = np.unique(curves.footprint * len(curves.channels) + curves.channel)
    aliases = _aliases(design.matrix(footprints, *np.divmod(cells, len(curves.channels))))
    for effect, others in aliases.items():
        if strict or effect < len(names):
            raise InputError(_aliased_message(design, effect, others))
    kept = (covariate for effect, covariate in enumerate(covariates, len(names)) if effect not in aliases)
    return replace(design, covariates=tuple(kept))


def recorded_channels(curves: Curves) -> Bools:
    """(terrains, channels): where there are echoes."""
    recorded = np.zeros((len(curves.footprints.terrains), len(curves.channels)), bool)
    recorded[curves.footprints.terrain_index[curves.footprint], curves.channel] = True
    return recorded


def code_covariates(
    footprints: FootprintTable, settings: Settings, strict: bool = True
) -> tuple[Covariate, ...]:
    """A column of numbers is a slope, and any other column is a category."""
    categorical = [_column_name(name) for name in settings.model.categorical]
    covariates = []
    for column in dict.fromkeys([*map(_column_name, settings.model.covariates), *categorical]):
        cells = _filled_cells(footprints, column)
        numbers = [number for number in map(_number, cells) if number is not None]
        if len(numbers) == len(cells) and column not in categorical:
            varies = len(set(numbers)) > 1
            found = [Covariate(column, None, (), float(np.mean(numbers)), float(np.std(numbers)))] * varies
        else:
            if strict and column not in categorical and len(numbers) > len(cells) / 2:
                raise InputError(_mixed_message(footprints, column))
            found = _category(column, cells)
        if strict and not found:
            raise InputError(f"The covariate '{column}' is the same for every footprint. Leave it out.")
        covariates += found
    return tuple(covariates)


def group_column(footprints: FootprintTable, settings: Settings) -> str | None:
    """The column that groups footprints: the chosen one, or else one named `group`."""
    if settings.model.group:
        column = _column_name(settings.model.group)
        _cells(footprints, column)
        return column
    return "group" if any(footprints.columns.get("group", ())) else None


def group_index(footprints: FootprintTable, settings: Settings) -> Ints | None:
    """Each footprint's group, from 0. A footprint with a blank cell is a group of its own."""
    column = group_column(footprints, settings)
    if column is None:
        return None
    keys = [(cell, 0 if cell else row) for row, cell in enumerate(footprints.columns[column])]
    places = {key: place for place, key in enumerate(sorted(set(keys)))}
    return np.array([places[key] for key in keys], dtype=np.int64)


def _mean_coding(
    terrains: tuple[str, ...], channels: tuple[str, ...], recorded: Bools, settings: Settings
) -> tuple[tuple[str, ...], Floats]:
    """Contrasts sum to zero over channels, which keeps them nearly independent of the terrain means."""
    members = np.eye(len(terrains))
    names = list(terrains)
    columns = [np.outer(member, np.ones(len(channels))) for member in members]
    if settings.model.preset == "published":
        sharers = [("", members.sum(axis=0), recorded.any(axis=0))]
    else:
        sharers = list(zip((f"{terrain}: " for terrain in terrains), members, recorded, strict=True))
    for prefix, member, has in sharers:
        present = np.flatnonzero(has)
        for place in range(1, len(present)):
            contrast = np.zeros(len(channels))
            contrast[present[:place]], contrast[present[place]] = 1 / place, -1
            earlier = ", ".join(channels[channel] for channel in present[:place])
            names.append(f"{prefix}{earlier} - {channels[present[place]]}")
            columns.append(np.outer(member, contrast))
    return tuple(names), np.stack(columns, axis=-1)


def _aliases(matrix: Floats) -> dict[int, list[int]]:
    """For each column that the earlier ones can mimic, the ones that it takes."""
    unit = matrix / np.linalg.norm(matrix, axis=0)
    gram = unit.T @ unit
    kept: list[int] = []
    aliases = {}
    for column in range(len(gram)):
        weights = np.linalg.solve(gram[np.ix_(kept, kept)], gram[kept, column])
        if 1 - weights @ gram[kept, column] < ALIASED_BELOW**2:
            aliases[column] = [kept[place] for place in np.flatnonzero(abs(weights) > 10 * ALIASED_BELOW)]
        else:
            kept.append(column)
    return aliases


def _aliased_message(design: Design, effect: int, others: list[int]) -> str:
    columns = ["terrain"] * len(design.terrains)
    columns += ["channel"] * (len(design.mean_names) - len(columns))
    columns += [covariate.column for covariate in design.covariates]
    culprits = dict.fromkeys(columns[other] for other in others if columns[other] != columns[effect])
    remedy = "Use the default preset" if effect < len(design.mean_names) else f"Leave '{columns[effect]}' out"
    return (
        f"The effect of '{columns[effect]}' cannot be told apart from that of "
        f"{' and '.join(map(repr, culprits))}, because they change together. "
        f"{remedy}, or add footprints where they differ."
    )


def _mixed_message(footprints: FootprintTable, column: str) -> str:
    cells = footprints.columns[column]
    row = next(row for row, cell in enumerate(cells) if _number(cell) is None)
    return (
        f"The covariate '{column}' is mostly numbers, but footprint {footprints.names[row]} has "
        f"'{cells[row]}'. Correct it, or list the column under numbered categories (model.categorical)."
    )


def _category(column: str, cells: tuple[str, ...]) -> list[Covariate]:
    levels = tuple(sorted(set(cells)))
    return [Covariate(column, level, levels, cells.count(level) / len(cells), 1.0) for level in levels[1:]]


def _column_name(typed: str) -> str:
    return typed.strip().lower()


def _cells(footprints: FootprintTable, column: str) -> tuple[str, ...]:
    if column not in footprints.columns:
        known = f"The columns are: {', '.join(footprints.columns)}." if footprints.columns else ""
        raise InputError(f"There is no column '{column}'. {known or 'Add a field sheet that has it.'}")
    return footprints.columns[column]


def _filled_cells(footprints: FootprintTable, column: str) -> tuple[str, ...]:
    cells = _cells(footprints, column)
    if "" in cells:
        footprint = footprints.names[cells.index("")]
        raise InputError(f"Footprint {footprint} has no value for the covariate '{column}'. Fill it in.")
    return cells


def _number(cell: str) -> float | None:
    try:
        value = float(cell)
    except ValueError:
        return None
    return value if math.isfinite(value) else None
