"""From prepared echoes to the channels that matter, and a model that classifies with them."""

from dataclasses import replace

from ..analysis.classify.familiarity import study_familiarity
from ..analysis.classify.features import find_scale, measure_pings
from ..analysis.confounding import check_confounding
from ..analysis.selection_validation import validate_selection
from ..analysis.summary import summarise_echoes
from ..fitted import SelectionModel
from ..models.selection.train import fit_selection, lay_out
from ..progress import Monitor
from ..settings import Settings
from ..version import versions
from .prepare import Prepared
from .training import learning_from, summarise_data


def select(prepared: Prepared, settings: Settings, monitor: Monitor | None = None) -> SelectionModel:
    monitor = monitor or Monitor()
    with learning_from(prepared) as curves:
        training = lay_out(curves, settings)
        confounding = check_confounding(curves.footprints, settings)
        # Validation comes first, so that a run that is stopped and kept has all of it.
        validation = validate_selection(curves, settings, monitor)
        scale = find_scale(curves)
        familiarity, unfamiliar = study_familiarity(
            curves, scale, measure_pings(curves, scale), validation.folds
        )
        echoes = summarise_echoes(curves, settings)
        fit = fit_selection(training, settings, monitor)
    return SelectionModel(
        settings=settings,
        recipe=prepared.recipe,
        data=summarise_data(prepared, curves),
        fit=fit,
        echoes=echoes,
        confounding=confounding,
        validation=replace(validation, unfamiliar=unfamiliar),
        versions=versions(),
        familiarity=familiarity,
    )
