"""What a report says about a model. Every number comes from the model itself."""

from collections.abc import Iterator

import numpy as np

from ..analysis.discrimination import Discrimination
from ..analysis.effects import Effects
from ..analysis.model_choice import ModelChoice
from ..analysis.predictive_check import predictive_checks
from ..analysis.selection import (
    acceptance_table,
    batch_table,
    covariate_table,
    describe_method,
    headline,
    inclusion_table,
    subset_table,
)
from ..analysis.sensitivity import Sensitivity
from ..analysis.terms import ALL_CHANNELS
from ..fitted import Fitted, Model, SelectionModel
from ..settings.inference import InferenceSettings
from ..table import Table
from . import methods
from .classify_figures import confusion_figure, reliability_figure
from .compare_figures import channels_figure, model_choice_figure, sensitivity_figure, stretches_figure
from .confounding_figures import component_figure, counts_figure
from .document import Block, Caution, Listing, TitledTable
from .echo_axis import EchoAxis
from .effect_figures import difference_groups, differences_figure, discovery_figure, means_figure
from .model_figures import basis_figure, predictive_figure, trace_figure, variance_figure
from .selection_figures import selection_figures

MOST_REPEATS = 6  # of a figure that is drawn once for each effect or channel


def summary(model: Fitted, effects: Effects | None) -> Iterator[Block]:
    yield from map(Caution, (*model.warnings, *(effects.notes if effects else ())))
    yield methods.describe_data(model)
    for effect in (
        effects.of_kind("contrast", "channel", "covariate", channel=ALL_CHANNELS) if effects else ()
    ):
        yield f"{effect.label}: {effect.finding}."
    yield model.validation.summary


def data(model: Fitted) -> Iterator[Block]:
    curves, footprints = model.echoes.footprint_curves, model.data.footprints
    terrain = footprints.terrain_index
    echoes = np.bincount(terrain[curves.footprint], model.echoes.pings).astype(int)
    rows = zip(model.terrains, np.bincount(terrain).tolist(), echoes.tolist(), strict=True)
    yield model.recipe.describe()
    yield from model.data.notes
    yield TitledTable("Recordings", Table(("terrain", "footprints", "echoes"), tuple(rows)))
    skipped = tuple((one.item, one.reason) for one in model.data.skipped)
    yield (
        TitledTable("Exclusions", Table(("left out", "reason"), skipped))
        if skipped
        else "There were no exclusions."
    )


def confounding(model: Fitted) -> Iterator[Block]:
    found = model.confounding
    if not found.associations:
        yield "No column gives a device, site or day that varies, so confounding could not be checked."
        return
    yield from map(Caution, found.warnings)
    yield TitledTable("How well each column alone tells the terrain", found.table)
    yield from (counts_figure(found, one) for one in found.associations if one.confounded)
    for terrain in model.terrains[:MOST_REPEATS]:
        yield component_figure(model.echoes.footprint_curves, model.settings, terrain, model.data.channels[0])


def diagnostics(model: Model | SelectionModel) -> Iterator[Block]:
    convergence = model.fit.convergence
    yield convergence.verdict if convergence.converged else Caution(convergence.verdict)
    yield from model.fit.notes
    yield TitledTable("Mixing of the chains", convergence.table)
    if isinstance(model, Model):
        yield trace_figure(model.fit)


def effect_curves(effects: Effects, inference: InferenceSettings) -> Iterator[Block]:
    yield from map(Caution, effects.notes)
    yield from (means_figure(effects, channel) for channel in effects.channels[:MOST_REPEATS])
    yield TitledTable("Differences at a glance", effects.overview)
    shown = effects.channels[:MOST_REPEATS]
    yield from (
        differences_figure(effects, group)
        for group in difference_groups(effects)
        if group[0].channel in shown
    )
    yield TitledTable("Flagged regions", effects.regions())
    contrasts = [effect for effect in effects.of_kind("contrast", channel=ALL_CHANNELS) if effect.tested]
    for effect in contrasts[:MOST_REPEATS]:
        yield discovery_figure(
            effects, effect, effect.threshold_for(inference.threshold), inference.false_discovery_rate
        )


def model_checks(model: Model, effects: Effects) -> Iterator[Block]:
    x, axis = model.data.x, EchoAxis(effects.x_unit, effects.metres_per_x)
    yield variance_figure(model.fit, model.echoes, axis)
    checks = predictive_checks(model.fit, model.echoes, model.settings.seed)
    yield from (predictive_figure(checks, channel, x, axis) for channel in model.data.channels[:MOST_REPEATS])
    yield basis_figure(model.fit.basis, x, axis)


def selection(model: SelectionModel) -> Iterator[Block]:
    yield headline(model.fit)
    yield TitledTable("Inclusion probabilities", inclusion_table(model.fit))
    yield TitledTable("Most visited subsets", subset_table(model.fit))
    yield TitledTable("Batches", batch_table(model.fit))
    yield TitledTable("Covariates", covariate_table(model.fit, model.settings.inference.level))
    yield TitledTable("Acceptance rates", acceptance_table(model.fit))
    yield from selection_figures(model)


def validation(model: Fitted) -> Iterator[Block]:
    yield model.validation.summary
    yield from map(Caution, model.validation.notes)
    yield confusion_figure(model.validation)
    yield reliability_figure(model.validation)


def comparison(result: ModelChoice | Discrimination | Sensitivity) -> Iterator[Block]:
    yield result.summary
    match result:
        case ModelChoice():
            yield from result.notes
            yield model_choice_figure(result)
            yield TitledTable("Held-out log posterior predictive likelihood", result.table)
        case Discrimination():
            yield from result.notes
            yield stretches_figure(result)
            yield TitledTable("Accuracy from each stretch", result.stretch_table)
            if result.channels:
                yield channels_figure(result)
                yield TitledTable("Accuracy from each channel", result.channel_table)
        case Sensitivity():
            yield from map(Caution, result.warnings)
            yield from (sensitivity_figure(result, effect) for effect in result.differences[:MOST_REPEATS])
            yield TitledTable("Each difference under each setting", result.summary_table(result.differences))
            yield TitledTable("Where the flags disagree", result.disagreement_table(result.differences))


def method(model: Model | SelectionModel, effects: Effects | None) -> Iterator[Block]:
    if isinstance(model, SelectionModel):
        fitted, paper = describe_method(model.fit, model.settings), methods.SELECTION_PAPER
    else:
        assert effects is not None
        fitted = f"{methods.describe_mixed_model(model)} {methods.describe_bands(model, effects)}"
        paper = methods.SONAR_PAPER
    yield " ".join(
        (methods.describe_data(model), model.recipe.describe(), fitted, methods.describe_software(model))
    )
    yield paper
    yield Listing("Settings", model.settings.to_toml())
