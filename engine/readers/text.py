"""Separated text, whatever the separator."""

import codecs
import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from pathlib import Path

from ..errors import AmbiguousInput, InputError, Question
from ..settings.reading import ReadingSettings
from .account import Account, NotEchoes, decoding
from .grid import Grid
from .limits import MOST_TEXT_BYTES, check_size
from .names import standard_names
from .numbers import MARKS, SIMPLE, Cell, is_number

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".tab", ".asc", ".lvm")
SPACES = " "
SEPARATORS = ("\t", ";", "|", ",", SPACES)
LINES_INSPECTED, CHARACTERS_INSPECTED = 200, 400
STATED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
PAIR_OR_DECIMAL = re.compile(r"[+-]?(\d+),(\d+)\s*")
NOT_ONLY_SPACES = re.compile(r"[\t;|]|, | ,")
KEY_HEADINGS = {"file", "label", "footprint"}


def read_text(path: Path, settings: ReadingSettings, account: Account) -> Grid:
    with decoding("a text file"):
        check_size(path.stat().st_size, MOST_TEXT_BYTES, "bytes of text")
        content = path.read_bytes()
    encoding = _encoding(content, settings.encoding, account)

    def lines() -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(content), encoding, errors="replace")

    first = [line[:CHARACTERS_INSPECTED] for line in islice(filter(str.strip, lines()), LINES_INSPECTED)]
    if any("\0" in line.rstrip("\0") for line in first):
        raise NotEchoes("not a text file. Save it as CSV in UTF-8.")
    stated = STATED_SEPARATOR.fullmatch(first[0]) if first else None
    separator = stated[1] if stated and stated[1] in SEPARATORS else _separator(first, settings)

    def source() -> Iterator[tuple[int, list[Cell]]]:
        return islice(_split(lines(), separator, lines()), bool(stated), None)

    return Grid(source, max(content.count(b"\n"), content.count(b"\r")) + 1, separator)


def _encoding(content: bytes, stated: str | None, account: Account) -> str:
    """Excel saves UTF-8, UTF-16 with a mark, or the Western Windows code page."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    for encoding in ("utf-8-sig", stated or "cp1252"):
        try:
            codecs.getincrementaldecoder(encoding)().decode(content, True)
        except UnicodeError:
            continue
        if encoding == "cp1252" and not stated:
            account.note(
                "read as Western European text. If accents look wrong, set the encoding (--encoding)."
            )
        return encoding
    raise NotEchoes(
        "not text in a known encoding. Save it as CSV in UTF-8, or set the encoding (--encoding)."
    )


def _split(
    lines: Iterable[str], separator: str, again: Iterable[str] = ()
) -> Iterator[tuple[int, list[Cell]]]:
    if separator == SPACES:
        lines = (line.strip().replace("\t", " ").replace(" (", "(").replace(" [", "[") for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line:  # a note with a line break, or a stray quote that swallows rows
                deque(csv.reader(again, delimiter=separator, skipinitialspace=True, strict=True), maxlen=0)
            yield line, cells  # type: ignore[misc]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"a quotation mark in or after row {line} is never closed.") from error


def _separator(lines: list[str], settings: ReadingSettings) -> str:
    """The one that reveals known headings, else the most numbers, else the most even rows."""
    text = "".join(lines)
    present = [separator for separator in SEPARATORS if separator in text]
    last, body = lines[-9:], lines[len(lines) // 2 :]
    if SPACES in present and 2 * sum(bool(NOT_ONLY_SPACES.search(line)) for line in last) > len(last):
        present.remove(SPACES)
    may_be_decimals = "," in "".join(body) and all(SIMPLE.fullmatch(line.strip()) for line in body)
    if may_be_decimals:
        heading = next((line for line in reversed(lines) if not is_number(line)), "")
        return "," if "," in heading or _are_pairs(body, settings) else ";"
    if len(present) < 2:
        return present[0] if present else ","
    return max(present, key=lambda separator: _merit(lines[:30] + lines[30:][-10:], separator, settings))


def _merit(lines: list[str], separator: str, settings: ReadingSettings) -> tuple[int, int, int]:
    rows = [[str(cell) for cell in cells] for line in lines for _, cells in _split([line], separator)]
    wide = [row for row in rows if len(row) > 1]
    headers = [row for row in wide if not is_number(row[0])][:8]
    known = max((len(KEY_HEADINGS.intersection(standard_names(row, settings))) for row in headers), default=0)
    digits = sum(len(cell.strip()) for row in rows for cell in row if is_number(cell))
    last = [cell.strip() for row in rows[-5:] for cell in row]
    is_numeric = 2 * sum(len(cell) for cell in last if is_number(cell)) > sum(map(len, last))
    if separator == SPACES:  # which also splits titles and file names
        return known * (known > 1), digits * is_numeric, 0
    return known, digits * is_numeric, max(Counter(map(len, wide)).values(), default=0)


def _are_pairs(lines: list[str], settings: ReadingSettings) -> bool:
    """Whether lines such as 0,435 are two whole numbers."""
    if settings.decimal:
        return settings.decimal == "point"
    pairs = [found.groups() for line in lines if (found := PAIR_OR_DECIMAL.fullmatch(line))]
    if (
        len(pairs) < len(lines)
        or any(re.match(r"0\d", after) for _, after in pairs)
        or all(before == "0" for before, _ in pairs)
    ):
        return False
    if all(float(later) > float(earlier) for (earlier, _), (later, _) in pairwise(pairs)):
        return True
    text = f"'{lines[0].strip()}' may be one number or two. Is the decimal mark a point or a comma?"
    raise AmbiguousInput(
        Question(text, "decimal", tuple(MARKS), tuple((line.strip(),) for line in lines[:8]))
    )
