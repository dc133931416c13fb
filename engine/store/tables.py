"""CSV files that programs read exactly and spreadsheets open safely."""

import codecs
import csv
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from ..table import Cell, Table
from .atomic import replacing

_FORMULA_START = re.compile(r"\s*[=+\-@]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def write_table(table: Table, path: str | Path) -> None:
    write_csv(Path(path), table.header, table.rows)


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Rows are written as they come, so there may be any number."""
    with replacing(path) as draft:
        with draft.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(map(cell_text, header))
            writer.writerows(map(cell_text, row) for row in rows)
        content = draft.read_bytes()
        # Excel needs the mark to show accents; plain files go without, as it trips simple readers.
        if not content.isascii():
            draft.write_bytes(codecs.BOM_UTF8 + content)


def cell_text(cell: Cell) -> str:
    if isinstance(cell, str):
        runs_as_formula = _FORMULA_START.match(cell) and not _SIGNED_NUMBER.fullmatch(cell)
        return f"'{cell}" if runs_as_formula else cell
    if isinstance(cell, bool | np.bool_):
        return "true" if cell else "false"
    return "" if cell is None or math.isnan(cell) else str(cell)
