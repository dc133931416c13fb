"""A table with a row for each echo."""

from collections import Counter
from itertools import islice

import numpy as np

from ..arrays import Floats
from ..errors import AmbiguousInput, InputError, Question
from ..progress import Monitor, Progress
from ..settings.reading import ReadingSettings
from .account import Account
from .block import ask_about_edges
from .columns import cell_text, read_columns, repeats
from .echoes import Echoes
from .grid import Grid, Row
from .headings import Heading, sample_axis, sample_span
from .limits import FEWEST_SAMPLES, MOST_ECHOES, MOST_VALUES, check_size
from .numbers import Spelling, is_missing, is_number

ROWS_INSPECTED = 9


def read_echo_table(
    grid: Grid, start: int, has_header: bool, settings: ReadingSettings, account: Account, monitor: Monitor
) -> Echoes:
    """`start` is the place in `grid.head` of the header, or else of the first echo."""
    header = grid.head[start] if has_header else None
    first = start + has_header
    if not grid.head[first:]:
        raise InputError("it has a header but no rows.")
    check_size(grid.height * max(len(row.cells) for row in grid.head[first:]), MOST_VALUES, "values")
    titles = _titles(header, grid.head[first:])
    headings = [Heading.of(title) for title in titles]
    span = _choose_span(grid, start, first, headings, settings)
    is_open_ended = not titles[span.stop - 1] and span.stop == len(titles)
    spelling = grid.spelling(settings.decimal, first)
    samples: list[Floats] = []
    described: list[Row] = []
    for row in islice(grid.rows(), first, None):
        if len(samples) % 64 == 0:
            monitor.report(Progress("Reading the table", min(row.line, grid.height), grid.height))
            check_size(len(samples), MOST_ECHOES, "echoes or more")
        own_span = range(span.start, max(span.stop, len(row.cells))) if is_open_ended else span
        if header and repeats(row, header):
            account.skip(f"row {row.line}", "it repeats the header.", failed=False)
        elif len(row.cells) > len(titles) and not is_open_ended:
            account.skip(f"row {row.line}", f"it has {len(row.cells):,} cells, not {len(titles):,}.")
        elif (values := _samples(row, own_span, spelling, account)) is not None:
            samples.append(values)
            cells = [row.cell(place) for place in range(span.start)] + row.cells[own_span.stop :]
            described.append(Row(row.line, cells))
    if not samples:
        causes = [f"{entry.item}: {entry.reason}" for entry in account.skipped]
        raise InputError(f"no row could be read as an echo. In {causes[0]}")
    values = _padded(samples, len(span), described, account)
    x, order = sample_axis(headings[span.start : span.stop])
    others = {
        place: headings[place].text and title for place, title in enumerate(titles) if place not in span
    }
    columns = read_columns(others, described, spelling, settings, account)
    if not titles[span.stop - 1]:
        ask_about_edges(values, settings, grid.preview(start), (span.start, len(titles) - span.stop))
    is_standard = "label" in columns or "footprint" in columns
    lines = [row.line for row in described]
    return Echoes(values if order is None else values[:, order], columns, x, None, is_standard, lines)


def _titles(header: Row | None, body: list[Row]) -> list[str]:
    """One for each column of the body."""
    titles = [cell_text(cell) for cell in header.cells] if header else []
    width = Counter(len(row.cells) for row in body).most_common(1)[0][0]
    if len(titles) < FEWEST_SAMPLES or width - len(titles) >= FEWEST_SAMPLES:
        return titles + [""] * (max(len(row.cells) for row in body) - len(titles))
    if width == len(titles) + 1 and len({row.cells[0] for row in body}) == len(body):
        return ["", *titles]  # R gives its row names no heading
    return titles


def numeric_columns(rows: list[Row], width: int) -> list[bool]:
    """Whether each column holds more numbers than words."""
    rows = rows[:: len(rows) // ROWS_INSPECTED + 1]
    balance = [0] * width
    for row in rows:
        for place, cell in enumerate(row.cells[:width]):
            balance[place] += 1 if is_number(cell) else 0 if is_missing(cell) else -1
    return [votes >= 0 for votes in balance]


def _choose_span(
    grid: Grid, start: int, first: int, headings: list[Heading], settings: ReadingSettings
) -> range:
    is_numeric = numeric_columns(grid.head[first:], len(headings))
    if first == start:
        # With no header, the columns of words stand out as if they had headings.
        headings = [Heading.of("" if numeric else "label") for numeric in is_numeric]
    span, is_clear = sample_span(headings, is_numeric)
    leading, trailing = settings.leading_columns, settings.trailing_columns
    if leading is None and not is_clear:
        text = (
            f"the header does not show where the samples start; perhaps after {span.start} columns. "
            "How many columns come before the samples?"
        )
        raise AmbiguousInput(Question(text, "leading_columns", (str(span.start),), grid.preview(start)))
    stop = span.stop if trailing is None else len(headings) - trailing
    if not is_clear and trailing is None:
        stop = _last_sample(span, headings, is_numeric) + 1
    span = range(span.start if leading is None else leading, stop)
    if len(span) < FEWEST_SAMPLES:
        raise InputError(
            f"it has {len(span)} columns of samples, and an echo needs {FEWEST_SAMPLES} or more."
        )
    return span


def _last_sample(span: range, headings: list[Heading], is_numeric: list[bool]) -> int:
    """Past any heading that breaks the series."""
    later = range(span.stop, len(headings))
    return max(
        (n for n in later if is_numeric[n] and not np.isnan(headings[n].number)), default=span.stop - 1
    )


def _samples(row: Row, span: range, spelling: Spelling, account: Account) -> Floats | None:
    cells = row.cells[span.start : span.stop]
    try:
        values = spelling.numbers(cells, row.line)
    except ValueError as error:
        has_numbers = 2 * sum(map(is_number, cells)) > len(cells)
        reason = f"the sample '{error}' is not a number." if has_numbers else "it holds no samples."
        account.skip(f"row {row.line}", reason, failed=has_numbers)
        return None
    if len(values) < FEWEST_SAMPLES:
        account.skip(
            f"row {row.line}", "it holds no samples, or too few.", failed=len(row.cells) >= span.start
        )
        return None
    with np.errstate(over="ignore"):
        return values.astype(np.float32)


def _padded(samples: list[Floats], width: int, rows: list[Row], account: Account) -> Floats:
    width = max(width, *map(len, samples))
    check_size(len(samples) * width, MOST_VALUES, "values")
    values = np.full((len(samples), width), np.nan, dtype=np.float32)
    for place, echo in enumerate(samples):
        values[place, : len(echo)] = echo
        if len(echo) < width:
            account.note(
                "fewer samples than the other rows; the rest are taken as missing.", f"row {rows[place].line}"
            )
    return values
