"""The descriptive columns of a table or a field sheet: text stays text, and numbers get one spelling."""

import re
from collections.abc import Sequence

from ..errors import InputError
from ..settings.reading import ReadingSettings
from .account import Account
from .grid import Grid, Row
from .names import IDENTITIES, bare, one_spelling, standard_names, tidy, value_text
from .numbers import SIMPLE, Cell, Spelling, is_missing, is_number, plain

HEADER_WITHIN = 60  # rows, for titles and notes above it
KEPT_AS_TEXT = re.compile(r'="(.*)"')  # how exports make Excel keep leading zeros
DEGREES = {"latitude": (90, "N", "S"), "longitude": (180, "E", "W")}
ANGLE = re.compile(
    r"""([NSEW+-]?) \ ? (\d+(?:\.\d+)?)
    (?: [°º:D\ ] \ ? (?: (\d+(?:\.\d+)?) (?: ['′’:M\ ] \ ? (?: (\d+(?:\.\d+)?) ["″”'’]{0,2} )? )? )? )?
    \ ? ([NSEW]?)""",
    re.VERBOSE,
)


def cell_text(cell: Cell) -> str:
    text = tidy(value_text(cell))
    return kept[1] if (kept := KEPT_AS_TEXT.fullmatch(text)) else text


def find_header(grid: Grid, wanted: set[str], settings: ReadingSettings) -> int | None:
    """The row of `grid.head` that has most of the standard headings, if it has one of those wanted."""

    def merit(place: int) -> tuple[int, int]:
        row = grid.head[place]
        words = [cell for cell in row.ends if isinstance(cell, str) and not is_number(cell)]
        names = set(standard_names(words, settings))
        return (len(names & set(IDENTITIES)), len(row.cells)) if names & wanted else (0, 0)

    best = max(range(min(len(grid.head), HEADER_WITHIN)), key=merit)
    return best if merit(best)[0] else None


def repeats(row: Row, header: Row) -> bool:
    """Whether this is the header again, as where two files were joined."""
    return all(bare(cell_text(row.cell(n))) == bare(cell_text(cell)) for n, cell in enumerate(header.cells))


def read_columns(
    headings: dict[int, str],
    rows: Sequence[Row],
    spelling: Spelling,
    settings: ReadingSettings,
    account: Account,
) -> dict[str, list[str]]:
    """The columns at these places, by standard name. A row's cells are in the order of `headings`."""
    titles = [heading or f"column {place + 1}" for place, heading in headings.items()]
    lines = [row.line for row in rows]
    columns: dict[str, list[str]] = {}
    for place, name in enumerate(standard_names(titles, settings)):
        cells = [row.cell(place) for row in rows]
        texts = _read_column(name, titles[place], cells, lines, spelling, account)
        if not any(texts) or (name.startswith("column ") and _counts_rows(texts)):
            continue
        if columns.setdefault(name, texts) != texts:
            if name in IDENTITIES:
                raise InputError(f"two columns are headed '{titles[place]}', and they differ. Rename one.")
            columns[f"{name} ({place + 1})"] = texts
    return columns


def _read_column(
    name: str, title: str, cells: list[Cell], lines: list[int], spelling: Spelling, account: Account
) -> list[str]:
    texts = [cell_text(cell) for cell in cells]
    if name == "file":
        return texts
    if name in DEGREES:
        return [_degrees(name, text, line, account) for text, line in zip(texts, lines, strict=True)]
    if name == "sample_rate":
        return [_hertz(cell, title, line, spelling) for cell, line in zip(cells, lines, strict=True)]
    if name not in IDENTITIES:
        known = [cell for cell in cells if not is_missing(cell)]
        words = [cell for cell in known if not is_number(cell)]
        if known and not words:
            spelling = spelling.within(known)
            return [spelling.text(cell, line) or "" for cell, line in zip(cells, lines, strict=True)]
        if 4 * len(words) <= len(known) and words:
            place = f"'{cell_text(words[0])}' in row {lines[cells.index(words[0])]}"
            account.note(f"column '{name}' was read as text, since {place} is not a number.")
    usual = one_spelling(texts, account)
    return [usual[text] for text in texts]


def _counts_rows(texts: list[str]) -> bool:
    """The unnamed index that pandas and R write."""
    return any(texts == [str(start + n) for n in range(len(texts))] for start in (0, 1))


def _degrees(name: str, text: str, line: int, account: Account) -> str:
    """Decimal degrees from 52.5, 52,5, 52.5 N or 52°30'0"N."""
    if is_missing(text):
        return ""
    most, positive, negative = DEGREES[name]
    spelled = plain(text).replace(",", ".")
    if SIMPLE.fullmatch(spelled) and abs(float(spelled)) <= most:
        return f"{float(spelled):.12g}"
    found = ANGLE.fullmatch(spelled.upper())
    if found and (side := found[1] + found[5]) in ("", "+", "-", positive, negative):
        degrees, minutes, seconds = (float(part or 0) for part in found.group(2, 3, 4))
        angle = degrees + minutes / 60 + seconds / 3600
        if angle <= most and max(minutes, seconds) < 60:
            return f"{-angle if side in ('-', negative) else angle:.12g}"
    account.note(f"not a {name} in degrees, so left out.", f"'{text}' in row {line}")
    return ""


def _hertz(cell: Cell, title: str, line: int, spelling: Spelling) -> str:
    rate = spelling.hertz(cell, line, title)
    return "" if is_missing(cell) else cell_text(cell) if rate is None else f"{rate:.12g}"
