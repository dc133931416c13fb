"""Does terrain line up with a device, site or day, so that their effects cannot be told apart?"""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from ..arrays import Floats, Ints
from ..models.design import group_column
from ..settings import Settings
from ..signal.curves import FootprintTable
from ..table import Table
from .bands import FEWEST_UNITS, probability_text

SHUFFLES = 4000
FALSE_ALARM_RATE = 0.05  # shared between the columns
SMALLEST_GAIN = 0.1  # of chance; in a large survey, even a harmless imbalance is significant
MOST_NUMERIC_LEVELS = 12
# Every terrain lies somewhere else, and folds are made to be balanced.
NOT_CONDITIONS = {"latitude", "longitude", "easting", "northing", "file", "footprint", "fold", "fold_group"}
BLANK = "(blank)"


@dataclass(frozen=True, eq=False)
class Association:
    """How one column of the field sheet lines up with terrain."""

    column: str
    levels: tuple[str, ...]
    counts: Ints  # (terrains, levels) footprints
    p_value: float  # of chi-square, against shuffled labels
    balanced_accuracy: float  # of guessing each footprint's terrain from this column alone
    shuffled_accuracy: float  # the same with shuffled labels: above chance when there are many levels
    confounded: bool


@dataclass(frozen=True, eq=False)
class Confounding:
    terrains: tuple[str, ...]
    associations: tuple[Association, ...]

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self._warning(found) for found in self.associations if found.confounded)

    @property
    def table(self) -> Table:
        header = ("column", "levels", "balanced accuracy alone", "chance", "with shuffled labels", "p")
        rows = (
            (
                found.column,
                len(found.levels),
                f"{found.balanced_accuracy:.0%}",
                f"{1 / len(self.terrains):.0%}",
                f"{found.shuffled_accuracy:.0%}",
                probability_text(found.p_value),
                "yes" if found.confounded else "no",
            )
            for found in self.associations
        )
        return Table((*header, "confounded"), tuple(rows))

    def _warning(self, found: Association) -> str:
        shared = (found.counts > 0).sum(axis=0) > 1
        apart = [name for name, row in zip(self.terrains, found.counts, strict=True) if not row[shared].any()]
        p = probability_text(found.p_value)
        return (
            f"Terrain is confounded with '{found.column}': that column alone gives a balanced accuracy of "
            f"{found.balanced_accuracy:.0%}, against {1 / len(self.terrains):.0%} by chance "
            f"(p {p if p.startswith('<') else f'= {p}'}). "
            + (
                f"No other terrain shares a value of it with {', '.join(apart)}. "
                if apart and shared.any()
                else ""
            )
            + ("An empty cell counts as a value. " if BLANK in found.levels else "")
            + "What looks like a difference between terrains may come from it instead."
        )


def check_confounding(footprints: FootprintTable, settings: Settings) -> Confounding:
    labelled = footprints.take(np.flatnonzero(footprints.terrain_index >= 0))
    columns = condition_columns(labelled, settings) if len(labelled.terrains) > 1 else {}
    associations = (
        _associate(name, cells, labelled, settings, FALSE_ALARM_RATE / len(columns))
        for name, cells in columns.items()
    )
    return Confounding(labelled.terrains, tuple(associations))


def condition_columns(footprints: FootprintTable, settings: Settings) -> dict[str, tuple[str, ...]]:
    """The columns that sort footprints into batches, with times as days and numbers as quarters."""
    columns = {}
    for name, cells in sorted(footprints.columns.items()):
        if name not in NOT_CONDITIONS and name != (settings.classifier.folds_from or "").lower():
            levels = cells if name == group_column(footprints, settings) else _as_levels(cells)
            # A column with a new value for most footprints is a name or a remark.
            if 1 < len(set(levels)) <= len(cells) / 2:
                columns[name] = tuple(level or BLANK for level in levels)
    return columns


def _as_levels(cells: tuple[str, ...]) -> tuple[str, ...]:
    try:
        numbers = np.array([float(cell or "nan") for cell in cells])
    except ValueError:
        try:
            return tuple(cell and datetime.fromisoformat(cell).date().isoformat() for cell in cells)
        except ValueError:
            return cells
    known = np.isfinite(numbers)
    if len(np.unique(numbers[known])) <= min(MOST_NUMERIC_LEVELS, len(cells) / 2):
        return cells
    edges = np.quantile(numbers[known], np.linspace(0, 1, 5))
    quarters = np.searchsorted(edges[1:-1], numbers)
    names = [f"{edges[quarter]:.4g} to {edges[quarter + 1]:.4g}" for quarter in range(4)]
    return tuple(names[quarter] if ok else "" for quarter, ok in zip(quarters, known, strict=True))


def _associate(
    column: str, cells: tuple[str, ...], footprints: FootprintTable, settings: Settings, alarm_at: float
) -> Association:
    levels, level = np.unique(cells, return_inverse=True)
    counts = np.zeros((len(footprints.terrains), len(levels)), dtype=np.int64)
    np.add.at(counts, (footprints.terrain_index, level), 1)
    shuffled = _shuffled_tables(counts, np.random.default_rng(settings.seed))
    as_extreme = _chi_square(shuffled) >= _chi_square(counts) - 1e-9
    p_value = float((as_extreme.sum() + 1) / (len(shuffled) + 1))
    accuracy, by_luck = float(_balanced_accuracy(counts)), float(_balanced_accuracy(shuffled).mean())
    # A survey too small for any test to reach significance can still be wholly confounded.
    lines_up = accuracy > 1 - 1e-9 or (
        p_value <= alarm_at and accuracy - by_luck >= SMALLEST_GAIN / len(counts)
    )
    is_group = column == group_column(footprints, settings) and settings.model.preset == "default"
    confounded = bool(lines_up and not (is_group and _replicated(counts)))
    return Association(column, tuple(levels.tolist()), counts, p_value, accuracy, by_luck, confounded)


def _replicated(counts: Ints) -> bool:
    """Whether groups are repeats of their terrain, which the model, bands and folds all allow for."""
    fewest, nested = (counts > 0).sum(axis=1).min(), (counts > 0).sum(axis=0).max() == 1
    return bool(fewest >= (2 if nested else FEWEST_UNITS))


def _shuffled_tables(counts: Ints, random: np.random.Generator) -> Ints:
    """Tables with the same totals, as shuffling the labels gives, at a cost that ignores their size."""
    draws = SHUFFLES if counts.size <= 100 else SHUFFLES // 4
    tables = np.zeros((draws, *counts.shape), dtype=np.int64)
    left = np.tile(counts.sum(axis=0), (draws, 1))
    for terrain, total in enumerate(counts.sum(axis=1)):
        wanted, later = np.full(draws, total), left.sum(axis=1)
        for level in range(counts.shape[1]):
            later -= left[:, level]
            tables[:, terrain, level] = random.hypergeometric(left[:, level], later, wanted)
            wanted -= tables[:, terrain, level]
        left -= tables[:, terrain]
    return tables


def _chi_square(tables: Ints) -> Floats:
    by_terrain, by_level = tables.sum(axis=-1, keepdims=True), tables.sum(axis=-2, keepdims=True)
    expected = by_terrain * by_level / by_terrain.sum(axis=-2, keepdims=True)
    return ((tables - expected) ** 2 / expected).sum(axis=(-2, -1))


def _balanced_accuracy(tables: Ints) -> Floats:
    """Each level is given to the terrain that has the largest share of its footprints there."""
    shares = tables / tables.sum(axis=-1, keepdims=True)
    return shares.max(axis=-2).sum(axis=-1) / tables.shape[-2]
