"""Draws a Figure with matplotlib."""

import threading
from typing import Any, BinaryIO

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import Patch

from .colours import FLAGGED
from .figure import Band, Bars, Cells, Figure, Line, Mark, Panel, Points, Rule, Spans

INK = "#222222"
PAGE_INCHES = 7.1  # the usual width of two journal columns
LETTERS_ACROSS = 105
ABOVE_RANGE_AXIS_POINTS = 33
STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.xmargin": 0.02,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "legend.frameon": False,
    "text.parse_math": False,  # a dollar sign in a label is a dollar sign
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.fonttype": "none",
    "svg.hashsalt": "sonargui",
}

_style_lock = threading.Lock()  # matplotlib's settings are global


def render(figure: Figure, file: BinaryIO, file_format: str, *, titled: bool = True) -> None:
    columns = max(1, min(figure.columns, len(figure.panels)))
    rows = max(1, -(-len(figure.panels) // columns))
    row_inches = 3.2 if len(figure.panels) == 1 else 2.2
    with _style_lock, matplotlib.rc_context(STYLE):
        canvas = Canvas(figsize=(PAGE_INCHES, rows * row_inches + 0.5), layout="constrained")
        legend: dict[tuple[str, str | None], Artist] = {}
        for place, panel in enumerate(figure.panels, 1):
            axes = canvas.add_subplot(rows, columns, place)
            for mark in panel.marks:
                handle = _draw(axes, mark)
                if mark.name and handle is not None:
                    legend.setdefault((mark.name, getattr(mark, "colour", None)), handle)
            _label(axes, panel, LETTERS_ACROSS // columns)
        if legend:
            names = [name for name, _ in legend]
            fit_across = max(1, LETTERS_ACROSS // (max(map(len, names)) + 8))
            canvas.legend(list(legend.values()), names, loc="outside lower center", ncols=fit_across)
        if titled:
            canvas.suptitle(figure.title, x=0.01, ha="left", fontsize=10, fontweight="bold", wrap=True)
        canvas.savefig(file, format=file_format, dpi=600 if file_format == "png" else 300)


def _draw(axes: Axes, mark: Mark) -> Artist | None:
    """Returns what stands for the mark in the legend."""
    match mark:
        case Line():
            pen: dict[str, Any] = {"lw": 0.7 * mark.width, "ls": "--" if mark.dashed else "-"}
            return axes.plot(mark.x, mark.y, color=mark.colour or INK, alpha=mark.opacity, **pen)[0]
        case Band():
            colour = mark.colour or INK
            return axes.fill_between(mark.x, mark.lower, mark.upper, color=colour, alpha=mark.opacity, lw=0)
        case Points():
            if mark.lower is not None and mark.upper is not None:
                axes.vlines(mark.x, mark.lower, mark.upper, color=mark.colour or INK, lw=0.9)
            return axes.plot(mark.x, mark.y, "o", color=mark.colour or INK, ms=0.6 * mark.size, mew=0)[0]
        case Bars():
            axes.bar(mark.x, mark.y, mark.width, color=mark.colour or INK, lw=0)
            return Patch(color=mark.colour or INK)
        case Spans():
            shade: dict[str, Any] = {"color": mark.colour or FLAGGED, "alpha": 0.3, "lw": 0}
            for start, stop in mark.ranges:
                axes.axvspan(start, stop, zorder=0, **shade)
            return Patch(**shade) if mark.ranges else None
        case Rule():
            rule = axes.axvline if mark.vertical else axes.axhline
            return rule(mark.at, color="#777777", lw=0.6, ls=":")
        case Cells():
            _draw_cells(axes, mark)
            return None


def _draw_cells(axes: Axes, cells: Cells) -> None:
    image = axes.imshow(cells.values, cmap="Blues", aspect="auto", interpolation="none")
    darkness = np.asarray(image.norm(cells.values))
    for (row, column), value in np.ndenumerate(cells.values):
        if np.isfinite(value):
            colour = "white" if darkness[row, column] > 0.6 else INK
            axes.text(column, row, format(value, cells.number_format), ha="center", va="center", color=colour)


def _label(axes: Axes, panel: Panel, letters_across: int) -> None:
    axes.set(title=panel.title, xlabel=panel.x_label, ylabel=panel.y_label)
    if panel.log_y:
        axes.set_yscale("log")
        # The usual labels are mathematical markup, which is switched off.
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter("")
    if panel.equal_scales:
        axes.set_aspect("equal", "datalim")
    if panel.x_ticks:
        axes.set_xticks(range(len(panel.x_ticks)), panel.x_ticks)
        if (max(map(len, panel.x_ticks)) + 1) * len(panel.x_ticks) > 0.75 * letters_across:
            axes.set_xticklabels(panel.x_ticks, rotation=45, ha="right", rotation_mode="anchor")
    if panel.y_ticks:
        axes.set_yticks(range(len(panel.y_ticks)), panel.y_ticks)
    if panel.x_range:
        axes.set_xlim(panel.x_range)
    if panel.y_range:
        axes.set_ylim(panel.y_range)
    if scale := panel.metres_per_x:
        conversions = (lambda x: np.multiply(x, scale), lambda metres: np.divide(metres, scale))
        axes.secondary_xaxis("top", functions=conversions).set_xlabel("Range (m)")
        # Left to lift the title itself, matplotlib measures both axes again at each pass of the layout.
        axes.set_title(panel.title, y=1, pad=ABOVE_RANGE_AXIS_POINTS)
