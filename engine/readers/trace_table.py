"""A table whose samples run down the page: a one-ping text file, or an oscilloscope's export."""

import re
from itertools import islice, pairwise

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..progress import Monitor
from ..settings.reading import ReadingSettings
from .account import Account
from .block import AXIS_TITLE, read_traces
from .columns import cell_text
from .echoes import Echoes
from .grid import Grid, Row
from .names import HEADINGS, bare
from .numbers import RATE_UNITS, Spelling, is_number

SECONDS = {"s": 1.0, "sec": 1.0, "second": 1.0, "seconds": 1.0, "ms": 1e-3, "ns": 1e-9, "ps": 1e-12}
SECONDS |= {
    "us": 1e-6,
    "µs": 1e-6,
    "μs": 1e-6,
    "millisecond": 1e-3,
    "milliseconds": 1e-3,
    "microseconds": 1e-6,
}
RATES = RATE_UNITS | {"ksa": 1e3, "msa": 1e6, "gsa": 1e9, "ks": 1e3, "ms": 1e6, "gs": 1e9}  # as in MSa/s
INTERVAL_WORDS = ("increment", "xincrement", "sampleinterval", "samplinginterval", "samplingperiod", "dt")
STATEMENT = re.compile(r"\W*([^\d:=]+?)\s*[:=]?\s*(\d[\d.,]*(?:e[+-]?\d+)?)\s*([^\W\d]*).*")
UNIT = re.compile(r"[(\[].*|[mµu]?v|volts?|[mk]?pa|db\w*|counts?|a\.?u\.?|-?", re.IGNORECASE)
WORD = re.compile(r"[^\W\d_]+")
CELLS_AT_ONCE = 100_000


def read_trace_table(
    grid: Grid, start: int, places: list[int], settings: ReadingSettings, account: Account, monitor: Monitor
) -> Echoes:
    """`start` is the place in `grid.head` of the first sample, and `places` are the columns of numbers."""
    spelling = grid.spelling(settings.decimal, start)
    above = grid.head[:start]
    header = above[-2:] if above and _gives_units(above[-1], places) else above[-1:]
    names = next((row for row in header if _is_heading(row, places)), None)
    titles = [cell_text(names.cell(place)) if names else "" for place in places]
    header = [row for row in header if row is names or _gives_units(row, places)]
    units = [_seconds(" ".join(cell_text(row.cell(place)) for row in header)) for place in places]
    order = sorted(range(len(places)), key=lambda column: not AXIS_TITLE.match(titles[column]))  # time first
    places, titles, units = [places[n] for n in order], [titles[n] for n in order], [units[n] for n in order]
    values = _read_values(grid, start, places, spelling, account, monitor)
    echoes = read_traces(values, titles, units, settings, account)
    if stated := _stated_rate(above, spelling):
        echoes.sample_rate, echoes.x = echoes.sample_rate or stated, None
    return echoes


def _gives_units(row: Row, places: list[int]) -> bool:
    first, last = cell_text(row.cell(places[0])), cell_text(row.cell(places[-1]))
    return bool(UNIT.fullmatch(last)) and bare(first) not in ("t", "time")


def _is_heading(row: Row, places: list[int]) -> bool:
    """A line of names or units, rather than of settings."""
    cells = [cell_text(row.cell(place)) for place in places]
    return all(cells[1:]) and (len(places) > 2 or not any(map(is_number, cells)))


def _seconds(heading: str) -> float | None:
    """The unit of a column of times, as in 'Time (ms)' or 'time_us'."""
    return next((SECONDS[word] for word in WORD.findall(heading.lower())[::-1] if word in SECONDS), None)


def _stated_rate(above: list[Row], spelling: Spelling) -> float | None:
    """From a rate or an interval above the samples, whose value stands beside or below its name."""
    statements = [(row, " ".join(map(cell_text, row.cells[:6]))) for row in above]
    for names, values in pairwise(above):
        statements += [(values, f"{cell} {cell_text(values.cell(n))}") for n, cell in enumerate(names.ends)]
    for row, statement in statements:
        found = STATEMENT.fullmatch(statement.lower()[:80])
        name = bare(found[1]) if found else ""
        if not found or name not in INTERVAL_WORDS + HEADINGS["sample_rate"]:
            continue
        number = float(spelling.within([found[2]]).text(found[2], row.line) or 0)
        units = SECONDS if name in INTERVAL_WORDS else RATES
        scale = next((units[word] for word in (found[3], *WORD.findall(found[1])) if word in units), 1.0)
        if number > 0:
            return float(f"{1 / (number * scale) if name in INTERVAL_WORDS else number * scale:.9g}")
    return None


def _read_values(
    grid: Grid, start: int, places: list[int], spelling: Spelling, account: Account, monitor: Monitor
) -> Floats:
    rows, blocks = islice(grid.rows(), start, None), []
    words: list[tuple[int, str]] = []  # rows that are not numbers, since the last that was
    while chunk := list(islice(rows, CELLS_AT_ONCE // len(places) + 1)):
        monitor.check()
        try:
            values = spelling.numbers([row.cell(place) for row in chunk for place in places], chunk[0].line)
            blocks.append(values.reshape(len(chunk), -1))
            _refuse_if_any(words)
        except ValueError:
            for row in chunk:
                try:
                    blocks.append(spelling.numbers([row.cell(place) for place in places], row.line)[None])
                except ValueError as error:
                    words.append((row.line, str(error)))
                else:
                    _refuse_if_any(words)
    for line, _ in words:
        account.skip(f"row {line}", "text below the samples.", failed=False)
    return np.concatenate(blocks)


def _refuse_if_any(words: list[tuple[int, str]]) -> None:
    """Leaving out a row in the middle would shift every later sample."""
    if words:
        raise InputError(f"'{words[0][1]}' in row {words[0][0]} is not a number.")
