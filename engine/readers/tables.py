"""Choosing the one grid of cells in a text file or a workbook."""

from collections.abc import Callable
from pathlib import Path

from ..errors import AmbiguousInput, Question
from ..settings.reading import ReadingSettings
from .account import Account, NotEchoes, decoding, some
from .grid import Grid
from .text import TEXT_SUFFIXES, read_text
from .workbook import WORKBOOK_SUFFIXES, read_workbook

TABLE_SUFFIXES = TEXT_SUFFIXES + WORKBOOK_SUFFIXES
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def open_grid(path: Path, suits: Callable[[Grid], bool], settings: ReadingSettings, account: Account) -> Grid:
    """By content, since instruments call their text files .xls and people rename workbooks."""
    with decoding("a table"), path.open("rb") as file:
        is_workbook = file.read(4) in WORKBOOK_SIGNATURES
    grids = read_workbook(path) if is_workbook else [read_text(path, settings, account)]
    if not grids or not grids[0].head:
        raise NotEchoes("it has no rows.")
    if len(grids) == 1:
        return grids[0]
    suitable = [grid for grid in grids if suits(grid)] or grids[:1]
    chosen = [grid for grid in suitable if grid.name.casefold() == (settings.worksheet or "").casefold()]
    if len(chosen or suitable) > 1:
        names = tuple(grid.name for grid in suitable)
        text = f"which worksheet should be read: {some(names, 6)}?"
        preview = (
            ("Worksheet", "First row"),
            *((grid.name, some(grid.preview()[0], 6)) for grid in suitable),
        )
        raise AmbiguousInput(Question(text, "worksheet", names, preview))
    grid = (chosen or suitable)[0]
    account.note(f"of its {len(grids)} worksheets, '{grid.name}' was read.")
    return grid
