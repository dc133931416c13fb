"""The worksheets of an Excel workbook."""

import datetime
import re
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from .account import decoding
from .grid import Grid
from .limits import MOST_TEXT_BYTES, MOST_WORKBOOK_CELLS, check_size
from .numbers import Cell

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls")
LAST_CELL = re.compile(rb'<dimension ref="(?:[A-Z]+\d+:)?([A-Z]{1,3})(\d+)"')


def read_workbook(path: Path) -> list[Grid]:
    """The worksheets that are neither hidden nor empty."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    grids = []
    with decoding("a workbook"), path.open("rb") as file:
        _check_extent(path)
        workbook = CalamineWorkbook.from_filelike(file)
        for tab in workbook.sheets_metadata:
            if tab.typ == SheetTypeEnum.WorkSheet and tab.visible == SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(tab.name, load_merged_cells=True)
                if sheet.start:
                    rows = sheet.to_python(skip_empty_area=True)
                    _fill_merged(rows, sheet.merged_cell_ranges, sheet.start)
                    grids.append(Grid(partial(_cells, rows, sheet.start[0]), len(rows), name=tab.name))
    return [grid for grid in grids if grid.head]


def _check_extent(path: Path) -> None:
    """A worksheet is held as a full rectangle, which one stray cell in a far corner makes enormous."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        check_size(sum(part.file_size for part in archive.infolist()), MOST_TEXT_BYTES, "bytes when unpacked")
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and (
                last := LAST_CELL.search(archive.open(name).read(4096))
            ):
                columns = sum(26**place * (letter - 64) for place, letter in enumerate(reversed(last[1])))
                what = f"cells (up to {last[1].decode()}{int(last[2])})"
                check_size(columns * int(last[2]), MOST_WORKBOOK_CELLS, what)


def _fill_merged(rows: list[list[Any]], ranges: list[Any], start: tuple[int, int]) -> None:
    """A label that is merged down over several rows belongs to each of them."""
    for (top, left), (bottom, _) in ranges:
        first, column = top - start[0], left - start[1]
        if 0 <= first < len(rows) and 0 <= column < len(rows[first]):
            for row in rows[first + 1 : bottom - start[0] + 1]:
                row[column] = rows[first][column]


def _cells(rows: list[list[Any]], top: int) -> Iterator[tuple[int, list[Cell]]]:
    for place, row in enumerate(rows):
        yield top + place + 1, [value if type(value) is float else _cell(value) for value in row]


def _cell(value: Any) -> Cell:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int):
        return float(value)
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)
