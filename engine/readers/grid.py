"""The cells of a text file or a worksheet, read row by row."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from .echoes import PREVIEW_ROWS, Preview, preview_of
from .numbers import Cell, Spelling

HEAD_ROWS, HEAD_CELLS, FEWEST_HEAD_ROWS = 300, 40_000, 12
GLANCE = 40  # cells at each end of a row, which say enough about a long one


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: list[Cell]  # never blank at the end

    def cell(self, place: int) -> Cell:
        return self.cells[place] if place < len(self.cells) else ""

    @property
    def ends(self) -> list[Cell]:
        return self.cells if len(self.cells) <= 2 * GLANCE else self.cells[:GLANCE] + self.cells[-GLANCE:]


@dataclass(frozen=True)
class Grid:
    source: Callable[[], Iterator[tuple[int, list[Cell]]]]
    height: int  # at most
    separator: str = ""
    name: str = ""  # of the worksheet

    def rows(self) -> Iterator[Row]:
        """Those that are not empty."""
        for line, cells in self.source():
            while cells and isinstance(cells[-1], str) and not cells[-1].strip():
                cells.pop()
            if cells:
                yield Row(line, cells)

    @cached_property
    def head(self) -> list[Row]:
        """Enough rows to tell the layout from."""
        head, cells = [], 0
        for row in self.rows():
            head.append(row)
            cells += len(row.cells)
            if len(head) == HEAD_ROWS or (cells > HEAD_CELLS and len(head) >= FEWEST_HEAD_ROWS):
                break
        return head

    def spelling(self, stated: str | None, start: int = 0) -> Spelling:
        rows = self.head[start:]
        cells = (cell for row in rows[:: len(rows) // 20 + 1] for cell in row.ends)
        return Spelling.of(cells, self.separator, stated)

    def preview(self, start: int = 0) -> Preview:
        return preview_of([row.cells for row in self.head[start : start + PREVIEW_ROWS]])
