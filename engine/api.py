"""Each job from paths and short options. The command line and the window run the same workflows.

`settings` is a Settings or the path of a TOML file, and `options` (see settings/options.py) are laid over it.
Workflows are imported where they are used, since each job should start without the others' libraries.
"""

from __future__ import annotations  # or inspect.signature fails on the names that only mypy imports

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .fitted import Model, SelectionModel
from .progress import Monitor
from .readers.load import read_survey
from .readers.survey import Skipped
from .settings import Settings
from .settings.options import with_options
from .store.model_file import load_model
from .workflows.prepare import Prepared, prepare

if TYPE_CHECKING:
    from .analysis.classify.prediction import Prediction
    from .analysis.classify.priors import Priors
    from .analysis.classify.validation import Validation
    from .analysis.effects import Effects
    from .workflows.compare import Comparison

Place = str | Path
AnySettings = Settings | Place | None
AnyModel = Model | SelectionModel | Place


def read(
    data: Place,
    settings: AnySettings = None,
    *,
    sheet: Place | None = None,
    monitor: Monitor | None = None,
    **options: Any,
) -> Prepared:
    """Read a survey and take its envelopes. Any job accepts the result in place of a path."""
    settings = with_options(settings, options)
    survey = read_survey(Path(data), settings, Path(sheet) if sheet else None, monitor)
    return prepare(survey, settings, monitor)


def fit(data: Place | Prepared, settings: AnySettings = None, **options: Any) -> Model:
    """Fit a functional mixed model until it converges, and train its classifier."""
    from .workflows.fit import fit

    return fit(*_job(data, settings, **options))


def select(data: Place | Prepared, settings: AnySettings = None, **options: Any) -> SelectionModel:
    """Find which channels or range windows carry the terrain, allowing for a `batch` column."""
    from .workflows.select import select

    return select(*_job(data, settings, **options))


def validate(data: Place | Prepared, settings: AnySettings = None, **options: Any) -> Validation:
    """Classify each footprint with a model that saw neither it nor its group."""
    from .workflows.validate import validate

    return validate(*_job(data, settings, **options))


def compare(data: Place | Prepared, settings: AnySettings = None, **options: Any) -> Comparison:
    """Compare models, channels and stretches of the echo, and run the sensitivity analysis."""
    from .workflows.compare import compare

    return compare(*_job(data, settings, **options))


def effects(model: AnyModel, settings: AnySettings = None, *, monitor: Monitor | None = None) -> Effects:
    """Terrain means and contrasts, with simultaneous bands."""
    from .workflows.effects import effects

    return effects(_loaded(model), None if settings is None else with_options(settings, {}), monitor)


def write_report(model: AnyModel, path: Place, *, monitor: Monitor | None = None) -> None:
    """All that a model found, as one self-contained HTML page."""
    from .workflows.report import write_report

    write_report(_loaded(model), path, monitor)


def write_figures(
    model: AnyModel, folder: Place, file_format: str = "pdf", *, monitor: Monitor | None = None
) -> list[Path]:
    """Each of the report's figures as PDF, SVG or PNG, with its data as CSV."""
    from .workflows.report import write_figures

    return write_figures(_loaded(model), folder, file_format, monitor)


def classify(
    model: AnyModel,
    data: Place,
    settings: AnySettings = None,
    *,
    sheet: Place | None = None,
    priors: Priors | None = None,
    monitor: Monitor | None = None,
    **options: Any,
) -> Iterator[Prediction | Skipped]:
    """Yield a prediction for each new footprint, and the reason for each file that gave none."""
    from .workflows.classify import classify, read_new_survey

    model, settings = _loaded(model), with_options(settings, options)
    survey = read_new_survey(model, Path(data), settings, Path(sheet) if sheet else None, monitor)
    return classify(model, survey, priors, settings.threads, monitor)


def _job(
    data: Place | Prepared,
    settings: AnySettings,
    *,
    sheet: Place | None = None,
    monitor: Monitor | None = None,
    **options: Any,
) -> tuple[Prepared, Settings, Monitor | None]:
    settings = with_options(settings, options)
    prepared = data if isinstance(data, Prepared) else read(data, settings, sheet=sheet, monitor=monitor)
    return prepared, settings, monitor


def _loaded(model: AnyModel) -> Model | SelectionModel:
    return load_model(model) if isinstance(model, Place) else model
