"""A report as plain data, and as one HTML page that needs no other file and no network."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import jinja2
from markupsafe import Markup

from resources import resource_path

from ..table import Cell, Table
from .export import figure_svg
from .figure import Figure


@dataclass(frozen=True)
class Caution:
    text: str


@dataclass(frozen=True)
class Listing:
    title: str
    text: str


@dataclass(frozen=True)
class TitledTable:
    title: str
    table: Table


Block = str | Caution | Listing | TitledTable | Figure


@dataclass(frozen=True)
class Section:
    title: str
    blocks: tuple[Block, ...]

    @staticmethod
    def of(title: str, blocks: Iterable[Block]) -> Section:
        """Leaves out tables with no rows and figures with no panels."""
        return Section(title, tuple(block for block in blocks if not _is_empty(block)))

    @property
    def figures(self) -> list[Figure]:
        return [block for block in self.blocks if isinstance(block, Figure)]


def render_html(title: str, sections: Sequence[Section], on_figure: Callable[[], object]) -> str:
    """`on_figure` is called before each figure is drawn, since that is where the time goes."""

    def drawn(figure: Figure) -> Markup:
        on_figure()
        return Markup(_lean(figure_svg(figure)))  # matplotlib has escaped the text in it

    templates = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    templates.filters.update(drawn=drawn, shown=_shown)
    templates.globals.update(kind=lambda block: type(block).__name__)
    template = templates.from_string(resource_path("report.html.j2").read_text(encoding="utf-8"))
    return template.render(title=title, sections=sections)


def _lean(svg: str) -> str:
    """Without the date and addresses that a page has no use for, and with lines to a hundredth of a point."""
    svg = re.sub(r"<metadata>.*?</metadata>", "", svg, count=1, flags=re.DOTALL)
    svg = re.sub(r' xmlns(:xlink)?="[^"]*"', "", svg, count=2)
    return re.sub(r'<path d="[^"]*"', lambda path: re.sub(r"(?<=\.\d\d)\d+", "", path[0]), svg)


def _is_empty(block: Block) -> bool:
    if isinstance(block, TitledTable):
        return not block.table.rows
    return not (block.panels if isinstance(block, Figure) else block)


def _shown(cell: Cell) -> str:
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, float):
        return f"{cell:.4g}" if abs(cell) < 1e4 else f"{cell:.0f}"
    return str(cell)
