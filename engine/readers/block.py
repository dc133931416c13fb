"""Echoes from a bare block of numbers: which way it lies, and which parts are not samples."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats
from ..errors import AmbiguousInput, Question
from ..settings.reading import ReadingSettings
from .account import Account
from .echoes import Echoes, is_axis, preview_of
from .limits import FEWEST_SAMPLES
from .names import standard_names, value_text

MOST_CHANNELS = 4  # an oscilloscope's; more columns than this are pings
CLEARLY_WIDE = 4  # samples for each echo
EDGE_COLUMNS = 24  # where counters and settings are looked for
ROWS_INSPECTED = 200
OUT_OF_SCALE = 20
LONGEST_STEP_SECONDS = 1e-4  # an axis with longer steps is in some other unit, or is not of sound


def read_block(values: NDArray[Any], settings: ReadingSettings, account: Account) -> Echoes:
    layout = settings.layout or guess_layout(values)
    if layout != "rows":
        return read_columns(values, [], settings, account)
    x = None
    leading, trailing = settings.leading_columns or 0, settings.trailing_columns or 0
    samples = slice(leading, max(values.shape[1] - trailing, 0))
    if _starts_with_axis(values[:, samples]):
        account.note("the first row was read as the axis.")
        x, values = values[0, samples].astype(np.float64), values[1:]
    else:
        ask_about_edges(values, settings)
    others = [place for place in range(values.shape[1]) if not samples.start <= place < samples.stop]
    names = standard_names([f"column {place + 1}" for place in others], settings)
    columns = {
        name: [value_text(cell) for cell in values[:, place].real.tolist()]
        for name, place in zip(names, others, strict=True)
    }
    return Echoes(values[:, samples], columns, x)


def read_columns(
    values: NDArray[Any], headings: list[str], settings: ReadingSettings, account: Account
) -> Echoes:
    """Samples that run down the page, after an axis if there is one."""
    traces, x = values.T, None
    if _starts_with_axis(traces):
        x, traces, headings = traces[0].astype(np.float64), traces[1:], headings[1:]
    echoes = Echoes(traces, x=x)
    if x is not None and is_even(x) and 0 < x[1] - x[0] <= LONGEST_STEP_SECONDS and not settings.sample_rate:
        echoes.sample_rate = rate_of(x)
    are_channels = 1 < len(traces) <= MOST_CHANNELS and x is not None
    if settings.layout == "channels" or (settings.layout is None and are_channels):
        named = len(set(headings) - {""}) == len(traces)
        echoes.columns["channel"] = headings if named else [f"track {n + 1}" for n in range(len(traces))]
        account.note("each column was read as one channel of a single ping.")
    elif len(traces) > 1:
        account.note("each column was read as an echo.")
    return echoes


def guess_layout(values: NDArray[Any]) -> str:
    rows, columns = values.shape
    if columns < FEWEST_SAMPLES <= rows:
        return "columns"
    if rows < FEWEST_SAMPLES or _starts_with_axis(values):
        return "rows"
    # An evenly rising first column is an axis, unless it merely numbers the rows.
    first = values[:, 0].real
    if _starts_with_axis(values.T) and (first != np.round(first)).any():
        return "columns"
    if columns >= CLEARLY_WIDE * rows:
        return "rows"
    text = f"it has {rows:,} rows and {columns:,} columns. Do the echoes lie along the rows or the columns?"
    raise AmbiguousInput(Question(text, "layout", ("rows", "columns"), preview_of(values)))


def is_even(axis: Floats) -> bool:
    """Within the rounding of a printed axis: no value is a whole step from its place."""
    line = np.linspace(axis[0], axis[-1], len(axis))
    step = abs(line[1] - line[0])
    return bool(step > 0 and np.abs(axis - line).max() <= 0.6 * step)


def rate_of(seconds: Floats) -> float:
    return float(f"{(len(seconds) - 1) / (seconds[-1] - seconds[0]):.6g}")


def _starts_with_axis(rows: NDArray[Any]) -> bool:
    """Whether the first row only rises or falls, and the next ones are not like it."""
    if len(rows) < 2 or rows.shape[1] < FEWEST_SAMPLES or np.iscomplexobj(rows):
        return False
    first, others = rows[0].astype(np.float64), rows[1:5].astype(np.float64)
    if not np.isfinite(first).all():
        return False
    if is_even(first):
        return not all(np.isfinite(row).all() and is_even(row) for row in others)
    return is_axis(first) and len(first) >= 4 * FEWEST_SAMPLES and not any(map(is_axis, others))


def ask_about_edges(
    values: NDArray[Any], settings: ReadingSettings, offsets: tuple[int, int] = (0, 0)
) -> None:
    """Loggers put counters and settings before the samples, and classes after them."""
    for setting, block, offset, side in (
        ("leading_columns", values, offsets[0], "before"),
        ("trailing_columns", values[:, ::-1], offsets[1], "after"),
    ):
        if getattr(settings, setting) is None and (count := _odd_columns(block[:ROWS_INSPECTED].real)):
            end = "first" if side == "before" else "last"
            text = (
                f"the {end} {count + offset} of its columns do not look like samples. "
                f"How many columns come {side} the samples?"
            )
            shown = values if side == "before" else values[:, -count - 6 :]
            raise AmbiguousInput(
                Question(text, setting, (str(count + offset), str(offset)), preview_of(shown))
            )


def _odd_columns(values: NDArray[Any]) -> int:
    edge = min(EDGE_COLUMNS, values.shape[1] // 3)
    if not edge or not len(values):
        return 0
    with np.errstate(all="ignore"):
        values = np.nan_to_num(values.astype(np.float64), nan=0, posinf=0, neginf=0)
        near, rest = values[:, :edge], values[:, edge:-edge]
        odd: Bools = np.abs(np.diff(values[:, : edge + 1])).mean(axis=0) > OUT_OF_SCALE * _largest_step(rest)
        if (rest != np.round(rest)).mean() > 0.5:
            whole = (near == np.round(near)).all(axis=0)
            odd |= np.logical_and.accumulate(whole) & near.any(axis=0)
        if len(values) >= 4:
            odd[0] |= bool((np.diff(near[:, 0]) == 1).all())
    return int(np.flatnonzero(odd)[-1]) + 1 if odd.any() else 0


def _largest_step(values: Floats) -> float:
    return float(np.abs(np.diff(values)).mean(axis=0).max(initial=0)) or np.inf
