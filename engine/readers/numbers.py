"""Numbers as people and spreadsheets spell them. A thousands separator is never guessed."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import AmbiguousInput, Question
from .names import tidy, value_text

Cell = str | float  # a workbook's numbers arrive as numbers

MARKS = {"point": ".", "comma": ","}
MISSING = {"", "na", "n/a", "n.a.", "nan", "none", "null", "-", "--", "–", "—", "?", "."}
MISSING |= {"#n/a", "#nv", "#div/0!", "#value!", "#num!", "#ref!"}
SIMPLE = re.compile(r"[+-]?(?:\d+(?:\.\d*|,\d+)?|[.,]\d+)(?:[eE][+-]?\d+)?", re.ASCII)
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([ '’.,])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?", re.ASCII)
MEASUREMENT = re.compile(r"[+-]?(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)  # not 007
ACCOUNTANTS_MINUS = re.compile(r"\((\d[\d.,]*)\)|(\d[\d.,]*)-")
ORDINARY = {ord("−"): ord("-"), **{wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}}
RATE_UNITS = {"hz": 1, "khz": 1e3, "mhz": 1e6, "ghz": 1e9}
RATE_UNIT = re.compile(r"([kmg]?hz)\W*$", re.IGNORECASE)
TWO_WAYS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}", re.ASCII)


def plain(cell: str) -> str:
    """With ordinary digits and minus signs, where a keyboard or a cell's format gave others."""
    text = tidy(cell).translate(ORDINARY)
    if text.endswith((")", "-")) and (negative := ACCOUNTANTS_MINUS.fullmatch(text)):
        return f"-{negative[1] or negative[2]}"
    return text


def is_number(cell: Cell) -> bool:
    if not isinstance(cell, str) or SIMPLE.fullmatch(cell):
        return True
    return bool(SIMPLE.fullmatch(text := plain(cell)) or GROUPED.fullmatch(text))


def is_missing(cell: Cell) -> bool:
    return isinstance(cell, str) and tidy(cell).lower() in MISSING


def decimal_marks(cells: Iterable[Cell]) -> set[str]:
    """The marks that these cells show, beyond doubt, to be decimal."""
    marks = set()
    for text in (plain(cell) for cell in cells if isinstance(cell, str)):
        if TWO_WAYS.fullmatch(text):
            continue
        if SIMPLE.fullmatch(text):
            marks |= set(text) & {".", ","}
        elif (grouped := GROUPED.fullmatch(text)) and grouped[2]:
            marks.add(grouped[2])
    return marks


@dataclass(frozen=True)
class Spelling:
    """How one file, or one column, writes its decimals."""

    marks: frozenset[str]
    is_stated: bool = False

    @staticmethod
    def of(cells: Iterable[Cell], separator: str, stated: str | None) -> Spelling:
        if stated:
            return Spelling(frozenset(MARKS[stated]), is_stated=True)
        # Spreadsheets separate with semicolons where the comma is the decimal mark.
        return Spelling(frozenset(decimal_marks(cells) or ("." + "," * (separator == ";"))))

    def within(self, cells: Iterable[Cell]) -> Spelling:
        marks = None if self.is_stated else decimal_marks(cells)
        return Spelling(frozenset(marks)) if marks else self

    def text(self, cell: Cell, line: int) -> str | None:
        """The number as Python reads it, or None if the cell is not one."""
        if not isinstance(cell, str):
            return value_text(cell)
        text = plain(cell)
        if (two_ways := TWO_WAYS.fullmatch(text)) and two_ways[1] not in self.marks:
            if self.is_stated:
                return text.replace(two_ways[1], "")
            question = (
                f"in row {line}, '{text}' may mean {text.replace(',', '.').rstrip('0').rstrip('.')} or "
                f"{text.replace(two_ways[1], '')}. Is the decimal mark a point or a comma?"
            )
            raise AmbiguousInput(Question(question, "decimal", tuple(MARKS)))
        if SIMPLE.fullmatch(text):
            return text.replace(",", ".")
        if grouped := GROUPED.fullmatch(text):
            return text.replace(grouped[1], "").replace(",", ".")
        return None

    def numbers(self, cells: Sequence[Cell], line: int) -> Floats:
        """NaN for what is missing. Raises ValueError with the first cell that is not a number."""
        try:
            if self.marks == {","} and isinstance(cells[0], str):
                # A point spoils the quick conversion on purpose, since it may be a thousands separator.
                joined = "\t".join(cells).replace(".", "!")  # type: ignore[arg-type]
                return np.array(joined.replace(",", ".").split("\t"), dtype=np.float64).reshape(len(cells))
            return np.array(cells, dtype=np.float64)
        except ValueError, TypeError, IndexError:
            return np.array([self.number(cell, line) for cell in cells], dtype=np.float64)

    def number(self, cell: Cell, line: int) -> float:
        if cell == "" or is_missing(cell):
            return math.nan
        try:
            return float(self.text(cell, line) or cell)
        except ValueError:
            raise ValueError(tidy(str(cell))[:30]) from None

    def hertz(self, cell: Cell, line: int, heading: str = "") -> float | None:
        """A rate whose unit, if it has one, is in the cell or in the column's heading."""
        unit = RATE_UNIT.search(str(cell)) or RATE_UNIT.search(heading)
        number = self.text(RATE_UNIT.sub("", cell) if isinstance(cell, str) else cell, line)
        return None if number is None else float(number) * RATE_UNITS[unit[1].lower() if unit else "hz"]


def read_rate(typed: str) -> float | None:
    """Such as '250000' or '1,5 MHz'. None unless it is a rate beyond doubt."""
    try:
        rate = Spelling.of([RATE_UNIT.sub("", typed)], "", None).hertz(typed, 0)
    except AmbiguousInput:
        return None
    return rate if rate and 0 < rate < math.inf else None
