"""What array files and tables have in common: a block of echoes, cut into pieces of footprints."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from ..errors import InputError
from .account import Account, NotEchoes
from .limits import FEWEST_SAMPLES, MOST_ECHOES, check_size
from .names import value_text
from .survey import Audio, Rows

PREVIEW_ROWS, PREVIEW_COLUMNS = 8, 14

Preview = tuple[tuple[str, ...], ...]


@dataclass(eq=False)
class Echoes:
    values: NDArray[Any]  # (echoes, samples)
    columns: dict[str, list[str]] = field(default_factory=dict)  # by standard name, a cell for each echo
    x: Floats | None = None
    sample_rate: float | None = None
    is_standard: bool = False  # in the documented layout, where no sample rate means curves
    lines: Sequence[int] = ()  # of a table, for messages

    def place(self, echo: int) -> str:
        return f"row {self.lines[echo]}" if self.lines else f"echo {echo + 1}"


@dataclass(eq=False)
class Piece:
    """A recording or a run of echoes, on its way into a footprint."""

    recording: Audio | Rows
    cells: dict[str, str]  # by standard name; an unknown cell is absent
    is_standard: bool = True
    place: tuple[str, ...] = ()  # the file's path within the survey
    scope: tuple[str, ...] = ()  # where the footprint's name holds: equal names in other scopes stay apart
    row_place: tuple[str, ...] = ()  # the file or folder that a row of the field sheet names

    @property
    def file(self) -> str:
        return "/".join(self.place)


def cut_into_pieces(path: Path, echoes: Echoes, account: Account) -> list[Piece]:
    """Neighbouring echoes that agree in every column stay together."""
    count, samples = echoes.values.shape
    if samples < FEWEST_SAMPLES or not count:
        raise NotEchoes(f"holds no echoes: it has {count} by {samples} values.")
    check_size(count, MOST_ECHOES, "echoes")
    is_envelope = np.iscomplexobj(echoes.values) and bool(echoes.values.imag.any())
    values, x = _ascending(_real_values(echoes.values, is_envelope, account), echoes.x)
    columns = {name: cells for name, cells in echoes.columns.items() if any(cells)}
    rows = list(zip(*columns.values(), strict=True)) if columns else [()] * count
    usable = _usable(echoes, values, columns.get("footprint"), account)
    pieces = []
    for (row, is_usable), run in groupby(range(count), lambda echo: (rows[echo], usable[echo])):
        if is_usable:
            members = list(run)
            cells = {name: cell for name, cell in zip(columns, row, strict=True) if cell}
            if echoes.sample_rate:
                cells.setdefault("sample_rate", str(echoes.sample_rate))
            if is_envelope:
                cells["sample_rate"] = ""
            recording = Rows(path, values[members[0] : members[-1] + 1], x=x)
            pieces.append(Piece(recording, cells, echoes.is_standard))
    if not pieces:
        raise InputError("holds no echoes: every sample is missing.")
    return pieces


def _real_values(values: NDArray[Any], is_envelope: bool, account: Account) -> Floats:
    if is_envelope:
        account.note("the values are complex (I and Q), so their magnitude was taken as the envelope.")
    with np.errstate(over="ignore", invalid="ignore"):
        real = np.ascontiguousarray(np.abs(values) if is_envelope else values.real, dtype=np.float32)
    if (infinite := np.isinf(real)).any():
        account.note("infinite values were read as gaps.")
        real = np.where(infinite, np.float32(np.nan), real)
    return real


def _ascending(values: Floats, x: Floats | None) -> tuple[Floats, Floats | None]:
    if x is None:
        return values, None
    if not is_axis(x):
        raise InputError("the axis (x) must rise or fall from each sample to the next.")
    return (values, x) if x[0] < x[-1] else (values[:, ::-1].copy(), x[::-1].copy())


def _usable(echoes: Echoes, values: Floats, footprints: list[str] | None, account: Account) -> list[bool]:
    usable: list[bool] = np.isfinite(values).any(axis=1).ravel().tolist()
    for echo, has_samples in enumerate(usable):
        if not has_samples:
            account.skip(echoes.place(echo), "every sample is missing.")
        elif footprints and not footprints[echo]:
            account.skip(echoes.place(echo), "it names no footprint.")
            usable[echo] = False
    return usable


def is_axis(values: Floats) -> bool:
    if len(values) < 2 or not np.isfinite(values).all():
        return False
    return bool((values[1:] > values[:-1]).all() or (values[1:] < values[:-1]).all())


def preview_of(rows: Any) -> Preview:
    """The top left corner of a table or an array."""

    def shown(value: Any) -> str:
        return f"{value:.6g}" if isinstance(value, float | np.inexact) else value_text(value)

    return tuple(tuple(map(shown, row[:PREVIEW_COLUMNS])) for row in rows[:PREVIEW_ROWS])
