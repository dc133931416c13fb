"""Echoes from a bare block of numbers: which way it lies, and which parts are not samples."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats
from ..errors import AmbiguousInput, InputError, Question
from ..settings.reading import ReadingSettings
from .account import Account
from .echoes import Echoes, Preview, is_axis, preview_of
from .limits import FEWEST_SAMPLES
from .names import standard_names, value_text

MOST_CHANNELS = 4  # an oscilloscope's; more columns than this are pings
CLEARLY_WIDE = 4  # samples for each echo
EDGE_COLUMNS = 24  # where counters and settings are looked for
ROWS_INSPECTED = 200
OUT_OF_SCALE = 20
ROUNDING = 0.005  # of an axis's length, where times are printed with three digits
AXIS_TITLE = re.compile(r"\W*(t|times?|index|sequence|range|distance)(?![a-z0-9])", re.IGNORECASE)
PING_TITLE = re.compile(r"(ping|echo|trace|shot|pulse|rep)[\W_]?\d", re.IGNORECASE)
CHANNEL_TITLE = re.compile(r"(ch|chan|channel|track)(?![a-z])|[\d.]+ ?khz", re.IGNORECASE)
LONGEST_STEP_SECONDS = 1e-4  # an axis with longer steps is in some other unit, or is not of sound


def read_block(values: NDArray[Any], settings: ReadingSettings, account: Account) -> Echoes:
    layout = settings.layout or guess_layout(values, len(values), preview_of(values))
    if layout != "rows":
        return read_traces(values, [""] * values.shape[1], [None] * values.shape[1], settings, account)
    x = None
    leading, trailing = settings.leading_columns or 0, settings.trailing_columns or 0
    samples = slice(leading, max(values.shape[1] - trailing, 0))
    if starts_with_axis(values[:, samples]):
        account.note("the first row was read as the axis.")
        x, values = values[0, samples].astype(np.float64), values[1:]
    ask_about_edges(values[:, samples], settings, preview_of(values), (leading, trailing))
    others = [place for place in range(values.shape[1]) if not samples.start <= place < samples.stop]
    names = standard_names([f"column {place + 1}" for place in others], settings)
    columns = {
        name: [value_text(cell) for cell in values[:, place].real.tolist()]
        for name, place in zip(names, others, strict=True)
    }
    return Echoes(values[:, samples], columns, x)


def read_traces(
    values: NDArray[Any],
    titles: list[str],
    units: list[float | None],
    settings: ReadingSettings,
    account: Account,
) -> Echoes:
    """Samples that run down the page, after a counter or an axis if there is one. Units are in seconds."""
    traces, first = values.T, 0
    echoes = Echoes(traces)
    while first + 1 < len(traces) and _is_axis_column(traces[first:], titles[first]):
        axis = traces[first].astype(np.float64)
        echoes.sample_rate = echoes.sample_rate or rate_of(axis, units[first], settings)
        echoes.x = None if echoes.sample_rate else axis
        first += 1
    echoes.values, titles = traces[first:], titles[first:]
    are_pings = len(titles) > MOST_CHANNELS or not first or any(map(PING_TITLE.match, titles))
    seem_channels = all(map(CHANNEL_TITLE.match, titles)) or (len(titles) > 1 and not are_pings)
    if settings.layout == "channels" or (seem_channels and not settings.layout):
        if len(set(titles) - {""}) < len(titles):
            titles = [f"track {number + 1}" for number in range(len(titles))]
        echoes.columns["channel"] = titles
    if len(titles) > 1:
        account.note(
            f"each column was read as {'one channel of a single ping' if echoes.columns else 'an echo'}."
        )
    return echoes


def _is_axis_column(traces: NDArray[Any], title: str) -> bool:
    """Printed times are rounded, so they may stand still, and a faulty column of times is still no echo."""
    if np.iscomplexobj(traces) or traces.shape[1] < FEWEST_SAMPLES:
        return False
    if AXIS_TITLE.match(title) or starts_with_axis(traces):
        return True
    with np.errstate(all="ignore"):
        steps = np.diff(traces[[0, -1]].astype(np.float64))
    mostly_rises = ((steps >= 0).mean(axis=1) > 0.97) & ((steps > 0).mean(axis=1) > 0.3)
    return bool(mostly_rises[0] and not mostly_rises[1])


def rate_of(axis: Floats, unit: float | None, settings: ReadingSettings) -> float | None:
    """The sample rate, if the axis is time. With no unit, only tiny steps are sure to be seconds."""
    known = axis[np.isfinite(axis)].tolist() or [0.0]
    step = (max(known) - min(known)) / (len(axis) - 1)
    if unit is None and (settings.sample_rate or not 0 < step <= LONGEST_STEP_SECONDS):
        return None
    if not (len(known) == len(axis) and axis[-1] > axis[0] and is_even(axis, ROUNDING * (len(axis) - 1))):
        raise InputError("its times are not evenly spaced: they start again, or samples are missing.")
    return float(f"{1 / (step * (unit or 1.0)):.6g}")


def guess_layout(values: NDArray[Any], rows: int, preview: Preview) -> str:
    """From the first rows, and the number of all of them."""
    columns = values.shape[1]
    if columns < FEWEST_SAMPLES <= rows:
        return "columns"
    if rows < FEWEST_SAMPLES or starts_with_axis(values):
        return "rows"
    # An evenly rising first column is an axis, unless it merely numbers the rows.
    first = values[:, 0].real
    has_axis = starts_with_axis(values.T) and bool((first != np.round(first)).any())
    if has_axis != (columns >= CLEARLY_WIDE * rows):
        return "columns" if has_axis else "rows"
    text = f"it has {rows:,} rows and {columns:,} columns. Do the echoes lie along the rows or the columns?"
    raise AmbiguousInput(Question(text, "layout", ("rows", "columns"), preview))


def is_even(axis: Floats, slack: float = 0) -> bool:
    """Within the rounding of a printed axis: about half a step, or `slack` steps."""
    with np.errstate(all="ignore"):
        line = np.linspace(axis[0], axis[-1], len(axis))
        step = abs(line[1] - line[0])
        return bool(step > 0 and np.abs(axis - line).max() <= max(0.6, slack) * step)


def starts_with_axis(rows: NDArray[Any]) -> bool:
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
    values: NDArray[Any], settings: ReadingSettings, preview: Preview, beyond: tuple[int, int]
) -> None:
    """Loggers put counters and settings before the samples, and classes after them.

    `beyond` counts the columns on either side that are already known not to be samples.
    """
    for setting, block, known, end, side, shown in (
        ("leading_columns", values, beyond[0], "first", "before", preview),
        ("trailing_columns", values[:, ::-1], beyond[1], "last", "after", preview_of(values[:, -8:])),
    ):
        if getattr(settings, setting) is None and (count := _odd_columns(block[:ROWS_INSPECTED].real)):
            text = (
                f"the {end} {count + known} of its columns seem not to be samples. "
                f"How many columns come {side} the samples?"
            )
            raise AmbiguousInput(Question(text, setting, (str(count + known), str(known)), shown))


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
