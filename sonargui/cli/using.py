"""Commands that use a saved model, and the one that writes the example."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import engine
from engine.errors import InputError
from engine.readers.account import naming, some
from engine.readers.survey import Skipped
from engine.settings import Settings
from engine.table import Cell

from .console import SOME_FILES_UNREAD, Console
from .options import READING, Data, ModelFile, Output, Sheet, command

if TYPE_CHECKING:
    from engine.fitted import Model, SelectionModel

PriorOptions = Annotated[
    list[str] | None,
    typer.Option(
        "--prior", metavar="TERRAIN=WEIGHT", help="How common a terrain is. Repeat it for each one."
    ),
]


@command()
def example(
    console: Console,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to write.", show_default=False)],
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Another seed gives other ground.")] = 1,
) -> None:
    """Write a simulated survey to train on, and new footprints to classify."""
    engine.write_example(folder, seed, console.monitor)
    console.say("These recordings are simulated.")
    console.finish_with(folder, simulated=True, train=folder / "train", new=folder / "new")


@command(*READING)
def classify(
    console: Console,
    settings: Settings,
    model_file: ModelFile,
    data: Data,
    output: Output,
    sheet: Sheet = None,
    priors: PriorOptions = None,
) -> None:
    """Classify new footprints with a saved model."""
    from engine.analysis.classify.prediction import prediction_header
    from engine.store.tables import write_csv
    from engine.workflows.classify import classify, read_new_survey

    weights = dict(map(_parse_prior, priors)) if priors else None
    model = _load(console, model_file)
    survey = read_new_survey(model, data, settings, sheet, console.monitor)
    console.check_output(survey.files)
    console.say(*survey.notes)
    counts, unfamiliar = Counter(dict.fromkeys(model.terrains, 0)), []

    def rows() -> Iterator[tuple[Cell, ...]]:
        for result in classify(model, survey, weights, settings.threads, console.monitor):
            if isinstance(result, Skipped):
                console.skipped.append(result)
                continue
            counts[result.predicted] += 1
            if result.unfamiliar:
                unfamiliar.append(result.footprint)
            console.warn(f"{result.footprint}: {problem}" for problem in result.problems)
            yield result.row
        if not counts.total():
            reasons = some(dict.fromkeys(entry.reason for entry in console.skipped if entry.failed))
            raise InputError(f"{data}: no footprint could be classified. {reasons}")

    write_csv(output, prediction_header(model.terrains), rows())
    console.say_skipped()
    tally = ", ".join(f"{count} {terrain}" for terrain, count in counts.items())
    console.say(f"{counts.total():,} classified: {tally}. Unfamiliar: {len(unfamiliar)}.")
    console.finish_with(
        output, converged=model.converged, footprints=counts.total(), predicted=counts, unfamiliar=unfamiliar
    )
    if any(skipped.failed for skipped in console.skipped):
        raise typer.Exit(SOME_FILES_UNREAD)


@command()
def effects(console: Console, model_file: ModelFile, output: Output) -> None:
    """Write where along the echo the terrains differ, with simultaneous bands."""
    model = _load(console, model_file)
    with naming(str(model_file)):
        found = engine.effects(model, monitor=console.monitor)
    engine.write_table(found.table, output)
    console.say(found.method, *found.notes)
    console.finish_with(
        output,
        converged=model.converged,
        method=found.method,
        notes=found.notes,
        effects=found.overview.records,
        regions=found.regions().records,
    )


@command()
def report(
    console: Console,
    model_file: ModelFile,
    output: Output,
    figures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write each figure here, with its data as CSV.")
    ] = None,
    figure_format: Annotated[Literal["pdf", "svg", "png"], typer.Option(help="For --figures.")] = "pdf",
) -> None:
    """Write all that a model found as one HTML page."""
    model = _load(console, model_file)
    engine.write_report(model, output, monitor=console.monitor)
    written = engine.write_figures(model, figures, figure_format, monitor=console.monitor) if figures else []
    console.finish_with(output, converged=model.converged, figures=written)


def _load(console: Console, path: Path) -> Model | SelectionModel:
    model: Model | SelectionModel = engine.load_model(path)
    console.warn(model.warnings)
    return model


def _parse_prior(text: str) -> tuple[str, float]:
    terrain, _, weight = text.rpartition("=")
    try:
        return terrain.strip(), float(weight)
    except ValueError:
        raise typer.BadParameter(f"write each prior as in grass=0.5, not '{text}'") from None
