"""Figures as PDF, SVG or PNG for a journal, with their data as CSV."""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..store.atomic import replacing
from ..store.tables import write_csv
from ..table import Cell
from .figure import Band, Bars, Cells, Figure, Line, Mark, Panel, Points, Rule, Spans

FORMATS = ("pdf", "svg", "png")
DATA_HEADER = ("panel", "series", "kind", "x", "y", "lower", "upper", "x_label", "y_label")


def save_figure(figure: Figure, path: Path) -> Path:
    """Write the figure in the format of its ending. Returns the path of its data, beside it."""
    from .drawing import render  # matplotlib is slow to import

    file_format = path.suffix.lower().lstrip(".")
    if file_format not in FORMATS:
        raise InputError(f"{path}: a figure's name must end in .pdf, .svg or .png.")
    with replacing(path) as draft, draft.open("wb") as file:
        render(figure, file, file_format)
    # Not plain `.csv`: the user chose the figure's name only, and may own a table of that name.
    data_path = path.with_name(f"{path.stem}.figure-data.csv")
    write_csv(data_path, DATA_HEADER, _data_rows(figure))
    return data_path


def figure_svg(figure: Figure) -> str:
    """An `<svg>` element without the title, for pages that have their own headings."""
    from .drawing import render

    file = io.BytesIO()
    render(figure, file, "svg", titled=False)
    text = file.getvalue().decode()
    return text[text.index("<svg") :]


def _data_rows(figure: Figure) -> Iterator[tuple[Cell, ...]]:
    for number, panel in enumerate(figure.panels, 1):
        for place, mark in enumerate(panel.marks, 1):
            kind = type(mark).__name__.lower()
            for values in _mark_values(mark, panel):
                series = mark.name or f"{kind} {place}"
                yield (panel.title or number, series, kind, *values, panel.x_label, panel.y_label)


def _mark_values(mark: Mark, panel: Panel) -> Iterator[tuple[Cell, ...]]:
    """Each point's x, y, lower and upper."""
    match mark:
        case Line() | Bars() | Points() | Band():
            columns = [getattr(mark, name, None) for name in ("y", "lower", "upper")]
            for row, x in enumerate(mark.x):
                yield (_named(x, panel.x_ticks), *(None if part is None else part[row] for part in columns))
        case Spans():
            yield from ((None, None, start, stop) for start, stop in mark.ranges)
        case Rule():
            yield (mark.at, None, None, None) if mark.vertical else (None, mark.at, None, None)
        case Cells():
            for (row, column), value in np.ndenumerate(mark.values):
                place = f"{_named(row, panel.y_ticks)} / {_named(column, panel.x_ticks)}"
                yield (place, float(value), None, None)


def _named(position: float, ticks: tuple[str, ...]) -> Cell:
    return ticks[round(position)] if ticks and 0 <= round(position) < len(ticks) else position
