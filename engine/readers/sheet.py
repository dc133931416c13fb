"""The field sheet: a row for each file or footprint."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..errors import InputError
from ..settings.reading import ReadingSettings
from .account import Account, some
from .columns import cell_text, find_header, read_columns, repeats
from .grid import Grid, Row
from .limits import MOST_FILES, check_size
from .names import standard_names
from .numbers import Spelling
from .table_file import is_sheet
from .tables import TABLE_SUFFIXES, open_grid

KEYS = {"file", "footprint"}
MOST_TABLES_SEARCHED = 12
LARGEST_SHEET_SOUGHT = 2 * 2**20


@dataclass(frozen=True, eq=False)
class SheetRow:
    line: int
    cells: dict[str, str]  # by standard name; an empty cell is absent


def is_field_sheet(path: Path) -> bool:
    """For a file that is dropped on the window."""
    settings = ReadingSettings()
    try:
        return path.suffix.lower() in TABLE_SUFFIXES and is_sheet(_open(path, settings, Account()), settings)
    except InputError:
        return False


def field_sheets_in(folder: Path) -> list[Path]:
    """A quick look at the top of a folder. Many tables, or large ones, are the recordings themselves."""
    try:
        tables = sorted(path for path in folder.iterdir() if path.suffix.lower() in TABLE_SUFFIXES)
        small = [path for path in tables if path.stat().st_size <= LARGEST_SHEET_SOUGHT]
    except OSError:
        return []
    return list(filter(is_field_sheet, small)) if len(tables) <= MOST_TABLES_SEARCHED else []


def read_sheet(path: Path, settings: ReadingSettings, account: Account) -> list[SheetRow]:
    grid = _open(path, settings, account)
    place = find_header(grid, KEYS, settings)
    if place is None:
        widest = max(grid.head[:10], key=lambda row: len(row.cells))
        found = some((cell_text(cell)[:30] for cell in widest.cells), 8)
        raise InputError(
            f"no column is headed 'file' (or 'footprint'), to say what a row is about. It has: {found}."
        )
    header = grid.head[place]
    titles = [cell_text(cell) for cell in header.cells]
    rows = _body(grid, place, account)
    titles += [""] * (max((len(row.cells) for row in rows), default=0) - len(titles))
    keys = [n for n, name in enumerate(standard_names(titles, settings)) if name in KEYS]
    for row in rows:
        if not any(cell_text(row.cell(n)) for n in keys):
            account.skip(f"row {row.line}", "it names no file or footprint.", failed=False)
    rows = [row for row in rows if any(cell_text(row.cell(n)) for n in keys)]
    if not rows:
        raise InputError("no row below the header names a file or a footprint.")
    spelling = Spelling.of((cell for row in rows for cell in row.cells), grid.separator, settings.decimal)
    columns = read_columns(dict(enumerate(titles)), rows, spelling, settings, account)
    return [
        SheetRow(row.line, {name: cells[n] for name, cells in columns.items() if cells[n]})
        for n, row in enumerate(rows)
    ]


def _open(path: Path, settings: ReadingSettings, account: Account) -> Grid:
    return open_grid(path, lambda grid: is_sheet(grid, settings), settings, account)


def _body(grid: Grid, place: int, account: Account) -> list[Row]:
    header, rows = grid.head[place], []
    width = next(len(cells) for line, cells in grid.source() if line == header.line)
    for row in islice(grid.rows(), place + 1, None):
        if repeats(row, header):
            account.skip(f"row {row.line}", "it repeats the header.", failed=False)
        elif cell_text(row.cells[0]).startswith("# "):
            account.skip(f"row {row.line}", "a comment.", failed=False)
        elif len(row.cells) > width:
            raise InputError(
                f"row {row.line} has {len(row.cells)} cells, but the header has {width}. A cell that holds "
                f"'{grid.separator}' must be in double quotes, and every column needs a heading."
            )
        else:
            rows.append(row)
            check_size(len(rows), MOST_FILES, "rows or more")
    return rows
