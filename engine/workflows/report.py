"""Everything that a model found, as one HTML file or as a folder of figures."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..analysis.discrimination import Discrimination
from ..analysis.model_choice import ModelChoice
from ..analysis.sensitivity import Sensitivity
from ..fitted import Model, SelectionModel
from ..progress import Monitor, Progress
from ..report import sections
from ..report.document import Section, render_html
from ..report.export import save_figure
from ..settings import Settings
from ..store.atomic import write_text
from .effects import effects

STAGE = "Drawing figures"

Comparisons = Sequence[ModelChoice | Discrimination | Sensitivity]


def write_report(
    model: Model | SelectionModel,
    path: Path | str,
    monitor: Monitor | None = None,
    *,
    settings: Settings | None = None,
    comparisons: Comparisons = (),
) -> None:
    """Of `settings`, only `inference` counts. `comparisons` must be of the model's data and settings."""
    if settings is not None:
        model = replace(model, settings=model.settings.model_copy(update={"inference": settings.inference}))
    monitor = monitor or Monitor()
    parts = _sections(model, monitor, comparisons)
    total = sum(len(section.figures) for section in parts)
    done = iter(range(total))
    title = f"Sonar terrain report: {model.data.source}"
    write_text(
        Path(path), render_html(title, parts, lambda: monitor.report(Progress(STAGE, next(done), total)))
    )


def write_figures(
    model: Model | SelectionModel,
    folder: Path | str,
    file_format: str = "pdf",
    monitor: Monitor | None = None,
) -> list[Path]:
    """Each of the report's figures in a file of its own, with its data as CSV."""
    monitor = monitor or Monitor()
    figures = [figure for section in _sections(model, monitor, ()) for figure in section.figures]
    paths = []
    for number, figure in enumerate(figures, 1):
        name = "-".join(re.findall(r"\w+", figure.title.lower()))[:60]
        paths.append(Path(folder, f"{number:02}-{name}.{file_format}"))
        save_figure(figure, paths[-1])
        monitor.report(Progress(STAGE, number, len(figures)))
    return paths


def _sections(model: Model | SelectionModel, monitor: Monitor, comparisons: Comparisons) -> list[Section]:
    if isinstance(model, Model):
        found = effects(model, monitor=monitor)
        results = {
            "Effects": sections.effect_curves(found, model.settings.inference),
            "Model checks": sections.model_checks(model, found),
        }
    else:
        found, results = None, {"Which channels matter": sections.selection(model)}
    parts = {
        "Summary": sections.summary(model, found),
        "Data": sections.data(model),
        "Confounding": sections.confounding(model),
        "Diagnostics": sections.diagnostics(model),
        **results,
        "Validation": sections.validation(model),
        "Comparisons": (block for result in comparisons for block in sections.comparison(result)),
        "Methods": sections.method(model, found),
    }
    return [section for title, blocks in parts.items() if (section := Section.of(title, blocks)).blocks]
