"""Fitted models, with all that is needed to use and to report them: what a model file holds."""

from dataclasses import dataclass

from .analysis.classify.classifier import Classifier
from .analysis.classify.familiarity import Familiarity
from .analysis.classify.validation import Validation
from .analysis.confounding import Confounding
from .analysis.summary import EchoSummary
from .arrays import Bools, Floats
from .models.mixed import MixedFit
from .models.selection.fit import SelectionFit
from .readers.survey import Skipped
from .settings import Settings
from .signal.curves import FootprintTable
from .signal.recipe import Recipe


@dataclass(frozen=True, eq=False)
class DataSummary:
    """What a model was trained on."""

    source: str  # the name alone: model files are passed on, and a full path is private
    footprints: FootprintTable
    echoes: int
    channels: tuple[str, ...]
    x: Floats
    x_unit: str
    observed: Bools
    skipped: tuple[Skipped, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Fitted:
    """What both kinds of model share."""

    settings: Settings
    recipe: Recipe
    data: DataSummary
    fit: MixedFit | SelectionFit
    echoes: EchoSummary
    confounding: Confounding
    validation: Validation
    versions: dict[str, str]

    @property
    def terrains(self) -> tuple[str, ...]:
        return self.data.footprints.terrains

    @property
    def converged(self) -> bool:
        return self.fit.convergence.converged

    @property
    def warnings(self) -> tuple[str, ...]:
        """Plain sentences to show wherever the model is used."""
        unconverged = () if self.converged else (self.fit.convergence.verdict,)
        return (*unconverged, *self.confounding.warnings)


@dataclass(frozen=True, eq=False)
class Model(Fitted):
    """A functional mixed model and its classifier."""

    fit: MixedFit
    classifier: Classifier


@dataclass(frozen=True, eq=False)
class SelectionModel(Fitted):
    """A classifier that selects the channels that matter, allowing for batches."""

    fit: SelectionFit
    familiarity: Familiarity

    @property
    def warnings(self) -> tuple[str, ...]:
        return (*super().warnings, *self.fit.warnings)
