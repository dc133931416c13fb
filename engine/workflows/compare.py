"""Which model, which channels and which parts of the echo? And do the conclusions depend on the settings?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..analysis.confounding import check_confounding
from ..analysis.discrimination import Discrimination, Trial, measure_discrimination
from ..analysis.effects import range_scale
from ..analysis.find_effects import find_effects
from ..analysis.model_choice import ModelChoice, choose_model
from ..analysis.sensitivity import Case, Sensitivity, Variant, case_of, list_variants
from ..analysis.summary import footprint_curves
from ..models.design import build_design
from ..models.mixed import sample
from ..progress import Monitor, Progress
from ..settings import Settings
from ..signal.curves import Curves
from ..table import Cell, Table
from .prepare import Prepared, prepare
from .training import labelled_curves, learning_from

HEADER = (
    "comparison",
    "name",
    "effect",
    "measure",
    "value",
    "standard_error",
    "lower",
    "upper",
    "from",
    "to",
)

Row = dict[str, Cell]


@dataclass(frozen=True, eq=False)
class Comparison:
    models: ModelChoice
    discrimination: Discrimination
    sensitivity: Sensitivity
    warnings: tuple[str, ...]

    @property
    def table(self) -> Table:
        """One measure a row."""
        rows = (
            *_model_rows(self.models),
            *_trial_rows("channel", (*self.discrimination.channels, self.discrimination.whole)),
            *_trial_rows("stretch", self.discrimination.stretches),
            *_sensitivity_rows(self.sensitivity),
        )
        return Table(HEADER, tuple(tuple(row.get(name) for name in HEADER) for row in rows))


def compare(prepared: Prepared, settings: Settings, monitor: Monitor | None = None) -> Comparison:
    monitor = monitor or Monitor()
    with learning_from(prepared) as curves:
        build_design(curves, settings)  # refuses a design at fault now, and not after minutes
        confounding = check_confounding(curves.footprints, settings)
    models = compare_models(prepared, settings, monitor)
    parts = compare_parts(prepared, settings, monitor)
    cases = [run_variant(prepared, variant, monitor) for variant in variants(prepared, settings)]
    sensitivity = gather_cases(prepared, settings, cases)
    warnings = (*confounding.warnings, *sensitivity.warnings, *models.notes, *parts.notes)
    return Comparison(models, parts, sensitivity, warnings)


def compare_models(prepared: Prepared, settings: Settings, monitor: Monitor | None = None) -> ModelChoice:
    with learning_from(prepared) as curves:
        return choose_model(curves, settings, monitor or Monitor())


def compare_parts(prepared: Prepared, settings: Settings, monitor: Monitor | None = None) -> Discrimination:
    with learning_from(prepared) as curves:
        return measure_discrimination(curves, settings, monitor or Monitor())


def variants(prepared: Prepared, settings: Settings) -> tuple[Variant, ...]:
    """The runs of the sensitivity analysis."""
    return list_variants(settings, len(prepared.curves.x), can_refine=not prepared.recipe.takes_curves)


def run_variant(prepared: Prepared, variant: Variant, monitor: Monitor) -> Case:
    def relay(progress: Progress) -> None:
        monitor.report(replace(progress, stage=f"{progress.stage} ({variant.name})", chains=None))

    settings, inner = variant.settings, Monitor(relay)
    curves = _on_grid(prepared, variant, inner)
    fit = sample(curves, settings, inner)
    found = find_effects(fit, footprint_curves(curves, settings), settings, inner, by_channel=False)
    return case_of(variant.name, found, fit.convergence.converged)


def gather_cases(prepared: Prepared, settings: Settings, cases: Sequence[Case]) -> Sensitivity:
    x_unit = prepared.curves.x_unit
    return Sensitivity(
        tuple(cases), x_unit, range_scale(x_unit, settings), settings.model.preset == "default"
    )


def _on_grid(prepared: Prepared, variant: Variant, monitor: Monitor) -> Curves:
    curves, recipe = labelled_curves(prepared), prepared.recipe
    if variant.points == len(curves.x):
        return curves
    if recipe.takes_curves:  # the only other grid is every second point
        return replace(
            curves, values=curves.values[:, ::2], observed=curves.observed[:, ::2], x=curves.x[::2]
        )
    x = np.linspace(recipe.x[0], recipe.x[-1], variant.points)
    observed = np.array([np.interp(x, recipe.x, extent) == 1 for extent in recipe.observed])
    again = prepare(
        prepared.survey, variant.settings, monitor, replace(recipe, x=x, observed=observed)
    ).curves
    # Labels and exclusions may have been edited since the survey was read.
    same = again.take_footprints(np.isin(again.footprints.names, curves.footprints.names))
    places = {name: place for place, name in enumerate(curves.footprints.names)}
    return replace(
        same, footprints=curves.footprints.take(np.array([places[name] for name in same.footprints.names]))
    )


def _model_rows(choice: ModelChoice) -> Iterator[Row]:
    for name, lppl in zip(choice.models, choice.lppl.tolist(), strict=True):
        yield {"comparison": "model", "name": name, "measure": "lppl", "value": lppl}
    for first, second in choice.pairs:
        gap, error = choice.difference(first, second)
        name = f"({choice.models[first]}) - ({choice.models[second]})"
        yield {
            "comparison": "model",
            "name": name,
            "measure": "lppl_difference",
            "value": gap,
            "standard_error": error,
        }


def _trial_rows(comparison: str, trials: Sequence[Trial]) -> Iterator[Row]:
    for trial in trials:
        where: Row = {"comparison": comparison, "name": trial.name, "from": trial.start, "to": trial.stop}
        for measure, share in (("accuracy", trial.accuracy), ("balanced_accuracy", trial.balanced_accuracy)):
            yield where | {
                "measure": measure,
                "value": share.value,
                "lower": share.lower,
                "upper": share.upper,
            }


def _sensitivity_rows(sensitivity: Sensitivity) -> Iterator[Row]:
    for effect in sensitivity.effects:
        for case in sensitivity.cases:
            measures = {"posterior_mean_shift": sensitivity.shift(effect, case)}
            if effect in sensitivity.differences:
                bands = case.findings[effect].bands
                measures["gbpv"] = bands.gbpv
                measures["share_flagged"] = float(bands.flagged.mean())
                measures["share_disagreeing"] = float(sensitivity.disagreement(effect, case).mean())
            for measure, value in measures.items():
                yield _sensitivity_row(case.name, effect, measure) | {"value": value}
    for name, run, change, start, stop, *_ in sensitivity.disagreement_table(sensitivity.differences).rows:
        yield _sensitivity_row(run, name, f"flag_{change}") | {"from": start, "to": stop}


def _sensitivity_row(run: Cell, effect: Cell, measure: str) -> Row:
    return {"comparison": "sensitivity", "name": run, "effect": effect, "measure": measure}
