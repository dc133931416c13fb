"""How well held-out footprints were classified."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...settings import Settings
from ...signal.curves import FootprintTable
from ...table import Table
from .folds import describe_folds, independent_units

NORMAL_QUANTILE = 1.959964  # of a two-sided 95% interval
STUDENT_WIDENING = 1.35  # over the degrees of freedom: about how far Student's quantile exceeds it
RELIABILITY_BINS = 5


@dataclass(frozen=True)
class Share:
    """A proportion with its 95% interval."""

    value: float
    lower: float
    upper: float

    def __str__(self) -> str:
        return f"{self.value:.0%} ({self.lower:.0%} to {self.upper:.0%})"


@dataclass(frozen=True)
class ReliabilityBin:
    """Footprints that were classified with about the same confidence."""

    footprints: int
    confidence: float
    accuracy: Share


@dataclass(frozen=True, eq=False)
class Validation:
    """Each footprint as classified by a model that saw neither it nor its group."""

    footprints: tuple[str, ...]
    terrains: tuple[str, ...]
    truth: Ints  # (footprints,) place in `terrains`
    probabilities: Floats  # (footprints, terrains)
    unfamiliar: Bools
    folds: Ints
    units: Ints  # footprints of one unit are alike, which widens the intervals
    held_out: str  # as in "whole footprints"
    notes: tuple[str, ...]

    @property
    def predicted(self) -> Ints:
        return self.probabilities.argmax(axis=1)

    @property
    def correct(self) -> Bools:
        return self.predicted == self.truth

    @property
    def accuracy(self) -> Share:
        return share_of(self.correct, self.units)

    @property
    def balanced_accuracy(self) -> Share:
        """Accuracy when every terrain counts the same."""
        return share_of(self.correct, self.units, 1 / np.bincount(self.truth)[self.truth])

    @property
    def majority_baseline(self) -> float:
        """The accuracy of always naming the commonest terrain."""
        return float(np.bincount(self.truth).max() / len(self.truth))

    @property
    def mean_confidence(self) -> float:
        return float(self.probabilities.max(axis=1).mean())

    @property
    def brier_score(self) -> float:
        """Squared error of the probabilities, summed over terrains: 0 is perfect and 2 is the worst."""
        errors = self.probabilities - np.eye(len(self.terrains))[self.truth]
        return float((errors**2).sum(axis=1).mean())

    @property
    def confusion(self) -> Ints:
        """Footprints by true terrain (row) and predicted terrain (column)."""
        counts = np.zeros((len(self.terrains),) * 2, dtype=np.int64)
        np.add.at(counts, (self.truth, self.predicted), 1)
        return counts

    @property
    def reliability(self) -> tuple[ReliabilityBin, ...]:
        confidence = self.probabilities.max(axis=1)
        edges = np.linspace(1 / len(self.terrains), 1, RELIABILITY_BINS + 1)[1:-1]
        bins = np.digitize(confidence, edges)
        return tuple(
            ReliabilityBin(
                int(rows.sum()),
                float(confidence[rows].mean()),
                share_of(self.correct[rows], self.units[rows]),
            )
            for rows in (bins == place for place in np.unique(bins))
        )

    @property
    def summary(self) -> str:
        return (
            f"Accuracy {self.accuracy} and balanced accuracy {self.balanced_accuracy} on "
            f"{len(self.footprints)} footprints, holding out {self.held_out}. Mean confidence is "
            f"{self.mean_confidence:.0%}. Always naming the commonest terrain gives "
            f"{self.majority_baseline:.0%}."
        )

    @property
    def table(self) -> Table:
        header = (
            "footprint",
            "predicted",
            *(f"p_{name}" for name in self.terrains),
            "unfamiliar",
            "label",
            "fold",
        )
        rows = zip(
            self.footprints,
            (self.terrains[place] for place in self.predicted),
            *self.probabilities.T.tolist(),
            self.unfamiliar.tolist(),
            (self.terrains[place] for place in self.truth),
            (self.folds + 1).tolist(),
            strict=True,
        )
        return Table(header, tuple(rows))


def build_validation(
    footprints: FootprintTable,
    settings: Settings,
    folds: Ints,
    probabilities: Floats,
    unfamiliar: Bools | None = None,
) -> Validation:
    """`probabilities` has a column for each of `footprints.terrains`; `folds` come from `held_out_folds`."""
    held_out, notes = describe_folds(footprints, settings, folds)
    return Validation(
        footprints=footprints.names,
        terrains=footprints.terrains,
        truth=footprints.terrain_index,
        probabilities=probabilities,
        unfamiliar=np.zeros(len(footprints), dtype=bool) if unfamiliar is None else unfamiliar,
        folds=folds,
        units=independent_units(footprints, settings),
        held_out=held_out,
        notes=notes,
    )


def share_of(hits: Bools, units: Ints, weights: Floats | None = None) -> Share:
    """Wilson's interval, at the sample size that the spread between units is worth."""
    weights = np.ones(len(hits)) if weights is None else weights
    weights = weights / weights.sum()
    value = float(np.clip(weights @ hits, 0, 1))
    unit_weights = np.bincount(units, weights)
    count = np.count_nonzero(unit_weights)
    size = 1 / (unit_weights**2).sum()  # if each unit is right or wrong as a whole
    if count > 1 and hits.any() and not hits.all():
        variance = (np.bincount(units, weights * (hits - value)) ** 2).sum() * count / (count - 1)
        variance *= (1 + STUDENT_WIDENING / (count - 1)) ** 2  # a spread among few units is unsure too
        size = np.clip(value * (1 - value) / max(variance, 1e-12), size, max(size, 1 / (weights**2).sum()))
    pull = NORMAL_QUANTILE**2 / size
    centre = (value + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * value * (1 - value) + pull**2 / 4) / (1 + pull)
    return Share(value, float(np.clip(centre - reach, 0, value)), float(np.clip(centre + reach, value, 1)))
