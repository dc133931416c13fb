"""Commands that learn from a labelled survey."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import engine
from engine.settings import Settings

from .console import Console
from .options import FITTING, Data, Output, Sheet, command

if TYPE_CHECKING:
    from engine.analysis.classify.validation import Validation
    from engine.fitted import Model, SelectionModel
    from engine.workflows.prepare import Prepared

StateFile = Annotated[
    Path | None,
    typer.Option(help="Keep the sampler's state in this file. If it exists, resume or extend that run."),
]


@command(*FITTING)
def fit(
    console: Console,
    settings: Settings,
    data: Data,
    output: Output,
    sheet: Sheet = None,
    state: StateFile = None,
) -> None:
    """Fit a model to a labelled survey, and save it."""
    from engine.models.run import SamplerState
    from engine.store.records import load_record, save_record
    from engine.workflows.fit import fit

    resume = load_record(SamplerState, state) if state and state.exists() else None
    prepared = _read(console, settings, data, sheet)
    keep = partial(save_record, path=state) if state else None
    _save(console, fit(prepared, settings, console.monitor, resume, keep), output)


@command(*FITTING, "batch", "windows", "basis", "algorithm")
def select(console: Console, settings: Settings, data: Data, output: Output, sheet: Sheet = None) -> None:
    """Find which channels matter, allowing for devices, sites or days, and save that model."""
    from engine.analysis.selection import headline

    model = engine.select(_read(console, settings, data, sheet), settings, monitor=console.monitor)
    console.say(
        headline(model.fit), *(f"  {share:4.0%}  {name}" for name, share in model.fit.inclusion.items())
    )
    _save(console, model, output, inclusion=model.fit.inclusion)


@command(*FITTING)
def validate(console: Console, settings: Settings, data: Data, output: Output, sheet: Sheet = None) -> None:
    """Classify each footprint with a model that saw neither it nor its group."""
    validation = engine.validate(_read(console, settings, data, sheet), settings, monitor=console.monitor)
    engine.write_table(validation.table, output)
    console.say(*validation.notes, validation.summary)
    console.finish_with(output, **_scores(validation))


@command(*FITTING)
def compare(console: Console, settings: Settings, data: Data, output: Output, sheet: Sheet = None) -> None:
    """Compare models and channels, and see whether conclusions depend on the settings."""
    comparison = engine.compare(_read(console, settings, data, sheet), settings, monitor=console.monitor)
    engine.write_table(comparison.table, output)
    console.warn(comparison.warnings)
    console.say(comparison.models.summary)
    console.finish_with(output, comparisons=comparison.table.records)


def _read(console: Console, settings: Settings, data: Path, sheet: Path | None) -> Prepared:
    """Say what was found before the long part begins."""
    from engine.analysis.confounding import check_confounding
    from engine.workflows.training import learning_from

    prepared = engine.read(data, settings, sheet=sheet, monitor=console.monitor)
    console.check_output(prepared.survey.files)
    console.say(*prepared.notes)
    console.skipped += prepared.skipped
    console.say_skipped()
    with learning_from(prepared) as curves:
        confounding = check_confounding(curves.footprints, settings)
    labels = curves.footprints.labels
    counts = ", ".join(f"{labels.count(terrain)} {terrain}" for terrain in curves.footprints.terrains)
    unlabelled = len(prepared.curves.footprints) - len(labels)
    left_out = f" {unlabelled} more had no label, and are left out." if unlabelled else ""
    console.say(f"{len(curves.values):,} echoes of {len(labels):,} footprints: {counts}.{left_out}")
    console.say(prepared.recipe.describe())
    console.warn(confounding.warnings)
    return prepared


def _save(console: Console, model: Model | SelectionModel, output: Path, **more: Any) -> None:
    engine.save_model(model, output)
    convergence = model.fit.convergence
    console.say(*model.fit.notes, *model.validation.notes, model.validation.summary)
    console.warn(model.warnings)
    if model.converged:
        console.say(convergence.verdict)
    console.finish_with(
        output,
        converged=model.converged,
        verdict=convergence.verdict,
        sweeps=convergence.sweeps,
        worst_rhat=convergence.worst_rhat,
        lowest_ess=convergence.lowest_ess,
        terrains=model.terrains,
        channels=model.data.channels,
        footprints=len(model.data.footprints),
        echoes=model.data.echoes,
        validation=_scores(model.validation),
        **more,
    )


def _scores(validation: Validation) -> dict[str, Any]:
    shares = {"accuracy": validation.accuracy, "balanced_accuracy": validation.balanced_accuracy}
    return {
        **{name: share.value for name, share in shares.items()},
        **{f"{name}_interval": (share.lower, share.upper) for name, share in shares.items()},
        "majority_baseline": validation.majority_baseline,
        "mean_confidence": validation.mean_confidence,
        "brier_score": validation.brier_score,
        "held_out": validation.held_out,
        "terrains": validation.terrains,
        "confusion": validation.confusion,
    }
