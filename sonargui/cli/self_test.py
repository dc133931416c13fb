"""Does every job once on a small simulated survey, so that a missing piece of an install shows at once."""

import os
import sys
import time
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typer

import engine
from engine.errors import Cancelled
from engine.version import versions

from .console import REFUSED, Console
from .options import command

TERRAINS = ("grass", "sand")
FOOTPRINTS = 8
SMALL = {"echoes": {"points": 128}}


@command()
def self_test(console: Console) -> None:
    """Check that this installation works. The first run takes a minute or two, as it compiles."""
    checks: dict[str, Callable[[Path], None]] = {
        "simulate a survey": _simulate,
        "read each file format": _read_formats,
        **{
            f"fit and classify: {family}, {preset}": partial(_fit, family=family, preset=preset)
            for preset in ("published", "default")
            for family in ("robust", "gaussian")
        },
        "export figures and a report": _export,
        "paint the window": _paint,
        "select channels and classify": _select,
    }
    results = {}
    with TemporaryDirectory(prefix="sonargui é ", ignore_cleanup_errors=True) as folder:
        for name, check in checks.items():
            started = time.perf_counter()
            try:
                check(Path(folder))
                results[name] = True
            except Cancelled:
                raise
            except Exception:
                results[name] = False
                console.say(traceback.format_exc())
            console.say(
                f"{'ok' if results[name] else 'FAILED':6} {name} ({time.perf_counter() - started:.1f} s)"
            )
    passed = all(results.values())
    message = "The self-test passed." if passed else "The self-test failed."
    console.finish(message, passed=passed, checks=results, versions=versions())
    if not passed:
        raise typer.Exit(REFUSED)


def _simulate(folder: Path) -> None:
    from engine.simulate.survey import simulate_survey, write_survey

    for seed, name in enumerate(("train", "new"), 1):
        write_survey(simulate_survey(TERRAINS, FOOTPRINTS, pings=4, seed=seed), folder / name)


def _read_formats(folder: Path) -> None:
    import numpy as np

    from engine.readers.load import read_survey
    from engine.readers.survey import Audio, Rows

    from .sample_files import SAMPLES, write_sample_files

    def values(recording: Audio | Rows) -> np.ndarray:
        return recording.read(0, recording.frames) if isinstance(recording, Audio) else recording.values

    reading = {"layout": "rows", "echoes_are": "pings", "leading_columns": 0, "trailing_columns": 0}
    settings = engine.Settings().changed(reading=reading, echoes={"curves": True})
    for path in write_sample_files(folder / "formats"):
        (footprint,) = read_survey(path, settings).footprints
        found = np.concatenate([values(recording).ravel() for recording in footprint.recordings])
        _require(np.array_equal(found, SAMPLES), f"{path.name} was misread")


def _fit(folder: Path, family: str, preset: str) -> None:
    model = engine.fit(folder / "train", engine.Settings().changed(**SMALL), model=family, preset=preset)
    _save_and_classify(model, folder / "model.h5")


def _select(folder: Path) -> None:
    model = engine.select(folder / "train", engine.Settings().changed(**SMALL))
    _save_and_classify(model, folder / "selection.h5")


def _save_and_classify(model: Any, path: Path) -> None:
    _require(model.converged, model.fit.convergence.verdict)
    engine.save_model(model, path)
    predictions = list(engine.classify(path, path.parent / "new"))
    right = sum(prediction.footprint.startswith(prediction.predicted) for prediction in predictions)
    _require(right > FOOTPRINTS, f"only {right} of {len(predictions)} footprints were classified rightly")


def _export(folder: Path) -> None:
    from engine.report.classify_figures import confusion_figure
    from engine.report.export import FORMATS, save_figure

    model = engine.load_model(folder / "model.h5")
    for ending in FORMATS:
        save_figure(confusion_figure(model.validation), folder / f"figure.{ending}")
    engine.write_report(model, folder / "report.html")
    _require("<svg" in (folder / "report.html").read_text(encoding="utf-8"), "the report has no figures")


def _paint(folder: Path) -> None:
    if sys.platform == "linux" and not os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from ..app import paint_pages

    paint_pages(folder, folder / "train", folder / "model.h5")


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise RuntimeError(fault)
