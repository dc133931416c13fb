"""Echoes from a CSV file, a text file or a workbook: which kind of table it is, and where its body starts."""

import re
from itertools import dropwhile, zip_longest
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..progress import Monitor
from ..settings.reading import ReadingSettings
from .account import Account, NotEchoes
from .block import AXIS_TITLE, PING_TITLE, guess_layout, starts_with_axis
from .columns import HEADER_WITHIN, cell_text, find_header
from .echo_table import numeric_columns, read_echo_table
from .echoes import Echoes
from .grid import Grid, Row
from .limits import FEWEST_SAMPLES
from .names import bare
from .numbers import is_missing, is_number
from .tables import open_grid
from .text import SPACES
from .trace_table import read_trace_table

NAMING_HEADINGS = {"label", "terrain", "footprint", "channel"}


def read_table_file(path: Path, settings: ReadingSettings, account: Account, monitor: Monitor) -> Echoes:
    grid = open_grid(path, lambda grid: bool(_columns_of_numbers(grid)), settings, account)
    if _is_turned(grid, settings):
        grid = _turned(grid)
    places = _columns_of_numbers(grid)
    header = find_header(grid, {"label", "footprint"}, settings)
    if find_header(grid, {"file"}, settings) is not None and is_sheet(grid, settings):
        raise NotEchoes("a field sheet, not echoes. Give it as the sheet (--sheet), beside the recordings.")
    has_samples = len(places) >= FEWEST_SAMPLES or header == len(grid.head) - 1
    if header is not None and has_samples and _names_rows(grid, header):
        return read_echo_table(grid, header, True, settings, account, monitor)
    if not places and header is None:
        raise NotEchoes("holds text, not echoes.")
    start = None if is_sheet(grid, settings) else _body_start(grid, places)
    if start is None:
        raise NotEchoes(
            f"holds no echoes. A table needs a row for each echo, with {FEWEST_SAMPLES} or more columns of "
            "samples, or else only samples running down the page. A field sheet goes with --sheet."
        )
    return _read_unnamed(grid, start, places, settings, account, monitor)


def is_sheet(grid: Grid, settings: ReadingSettings) -> bool:
    """Whether it names files or footprints, with no long run of numbers beside them."""
    header = find_header(grid, {"file", "footprint"}, settings)
    if header is None or grid.separator == SPACES or not _names_rows(grid, header):
        return False
    titles = [cell_text(cell) for cell in grid.head[header].cells]
    width = max(len(row.cells) for row in grid.head[header:])
    plain_titles = sum(bool(title) and not re.search(r"\d", title) for title in set(titles))
    return width - plain_titles < FEWEST_SAMPLES and width < 8 * FEWEST_SAMPLES


def _names_rows(grid: Grid, header: int) -> bool:
    """An instrument's list of settings may hold the word 'Label' too, but it is not a header."""
    cells, below = grid.head[header].cells, grid.head[header + 1 : header + 4]
    return len(cells) > 2 or all(not is_number(row.cells[0]) for row in grid.head[-3:]) or not below


def _columns_of_numbers(grid: Grid) -> list[int]:
    """Judged low in the head, below any titles and settings."""
    rows = grid.head[len(grid.head) // 2 :]
    width = sorted(len(row.cells) for row in rows)[len(rows) * 3 // 4]
    places = [place for place, numeric in enumerate(numeric_columns(rows, width)) if numeric]
    last = rows[-20:]

    def is_filled(place: int) -> bool:
        return 2 * sum(row.cell(place) != "" for row in last) >= len(last)

    if len(places) >= 2 * FEWEST_SAMPLES:
        return list(dropwhile(lambda place: not is_filled(place), places))
    return list(filter(is_filled, places))


def _body_start(grid: Grid, places: list[int]) -> int | None:
    """The first row of samples. In a wide table, the first column may be a name for the row."""
    is_wide = len(places) >= FEWEST_SAMPLES
    inspected = places[1:FEWEST_SAMPLES] if is_wide else places

    def is_body(row: Row) -> bool:
        cells = [row.cell(place) for place in inspected]
        is_whole = len(row.cells) > inspected[-1] and (is_wide or "" not in cells[:1])
        return is_whole and all(map(_is_sample, cells)) and any(map(_is_sample, set(row.ends) - {""}))

    start = next((place for place, row in enumerate(grid.head) if places and is_body(row)), None)
    if start is None or is_wide:
        return start
    body = grid.head[start:]
    others = (place for place in range(len(body[-1].cells)) if place not in places)
    is_log = any(len(_words_in(body, place)) > 1 for place in others)
    return None if is_log or len(body) < FEWEST_SAMPLES else start


def _is_sample(cell: str | float) -> bool:
    return is_number(cell) or is_missing(cell)


def _words_in(rows: list[Row], place: int) -> set[str | float]:
    """The words of a column that is filled all the way down."""
    cells = [row.cell(place) for row in rows]
    return set(cells) if 5 * cells.count("") < len(cells) else set()


def _read_unnamed(
    grid: Grid, start: int, places: list[int], settings: ReadingSettings, account: Account, monitor: Monitor
) -> Echoes:
    """A table whose header, if it has one, names neither labels nor footprints."""
    if len(places) < FEWEST_SAMPLES:
        return read_trace_table(grid, start, places, settings, account, monitor)
    values = _head_values(grid, start, places, settings)
    has_header = start > 0 and 2 * len(grid.head[start - 1].cells) > len(places)
    if has_header:
        start -= 1
    elif has_header := starts_with_axis(values[:, 1:]):
        values = values[1:]
    height = max(len(values), grid.height - grid.head[start].line)
    shown = _layout_of_header(grid, start, places, height) if has_header else None
    if len(_words_in(grid.head[start + has_header :], 0)) > 1 and places[0] > 0:
        shown = "rows"
    if (settings.layout or shown or guess_layout(values, height, grid.preview(start))) == "rows":
        return read_echo_table(grid, start, has_header, settings, account, monitor)
    return read_trace_table(grid, start + has_header, places, settings, account, monitor)


def _layout_of_header(grid: Grid, header: int, places: list[int], height: int) -> str | None:
    first, *others = (cell_text(grid.head[header].cell(place)) for place in places)
    if PING_TITLE.match(others[-1]) or (AXIS_TITLE.match(first) and height > len(places)):
        return "columns"
    merely_count = others[0] in ("0", "1", "2") and others[1] == str(int(others[0]) + 1)
    return "rows" if all(map(is_number, others)) and not merely_count else None


def _head_values(grid: Grid, start: int, places: list[int], settings: ReadingSettings) -> Floats:
    spelling = grid.spelling(settings.decimal, start)
    values = np.full((len(grid.head) - start, len(places)), np.nan)
    for row, into in zip(grid.head[start:], values, strict=True):
        cells = [row.cell(place) for place in places]
        try:
            into[:] = spelling.numbers(cells, row.line)
        except ValueError:
            into[:] = spelling.numbers([cell if is_number(cell) else "" for cell in cells], row.line)
    return values


def _is_turned(grid: Grid, settings: ReadingSettings) -> bool:
    """Whether 'label' and 'footprint' head rows, so that each column is an echo."""
    rows = [row for row in grid.head[:HEADER_WITHIN] if bare(cell_text(row.cells[0])) in NAMING_HEADINGS]
    names = {bare(cell_text(row.cells[0])) for row in rows}
    if not names - {"channel"} or len(names) < len(rows) or len(rows[0].cells) <= 2:
        return False
    is_header = any(bare(cell_text(cell)) in NAMING_HEADINGS - {"channel"} for cell in rows[0].ends[1:])
    return not is_header and (len(names) > 1 or settings.layout == "columns")


def _turned(grid: Grid) -> Grid:
    rows = [row.cells for row in grid.rows() if len(row.cells) > 1]
    columns = list(zip_longest(*rows, fillvalue=""))
    return Grid(lambda: enumerate(map(list, columns), 1), len(columns), grid.separator)
