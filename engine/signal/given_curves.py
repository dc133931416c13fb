"""Signals that are already envelopes, used as they are."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from ..arrays import Bools, Floats
from ..errors import InputError
from ..readers.survey import Footprint, Rows, Survey
from .clips import track_source
from .echoes import ORIGIN, FootprintEchoes, one_footprint
from .flags import Flag
from .limits import MAX_CURVE_POINTS, check_channels, check_size
from .recipe import Channel, Recipe

FAINT = 0.05  # of a strong footprint's peak
LEAST_OBSERVED = 0.1  # a channel extends as far as this share of its curves do
LEAST_COVERED = 0.5  # of its channel's extent, for a curve to be used
FEWEST_POINTS = 4
UNNAMED_CHANNEL = "signal"


def curves_recipe(survey: Survey) -> Recipe:
    tables = [[rows for _, rows in _tables(footprint)] for footprint in survey.footprints]
    everything = [rows for footprint in tables for rows in footprint]
    x, x_unit = _grid(everything)
    if len(x) < FEWEST_POINTS:
        raise InputError(
            f"{survey.source}: curves need at least {FEWEST_POINTS} points, and these have {len(x)}."
        )
    check_size(survey.source, sum(len(rows.values) for rows in everything), len(x))
    known: dict[str, Floats] = {}
    peaks = np.zeros(len(tables))
    for place, footprint in enumerate(tables):
        for rows in footprint:
            values = _on_grid(rows, x, x_unit)
            finite = np.isfinite(values)
            known[rows.channel] = known.get(rows.channel, 0) + finite.sum(axis=0)
            peaks[place] = np.abs(values).max(where=finite, initial=peaks[place])
    sources = sorted(source for source, counts in known.items() if counts.any())
    if not sources:
        raise InputError(f"{survey.source}: the signals hold no numbers.")
    check_channels(survey.source, len(sources))
    unnamed = "track 1" if "track 2" in sources else UNNAMED_CHANNEL
    return Recipe(
        channels=tuple(Channel(source or unnamed, source) for source in sources),
        x=x,
        x_unit=x_unit,
        observed=np.array([_extent(known[source]) for source in sources]),
        faint_level=float(FAINT * np.quantile(peaks, 0.75)),
        ragged=len({rows.values.shape[1] for rows in everything}) > 1,
    )


def given_echoes(footprint: Footprint, recipe: Recipe, channels: Mapping[int, Channel]) -> FootprintEchoes:
    places = {channel.source: place for place, channel in channels.items()}
    curves: dict[int, list[Floats]] = {}
    origins: dict[int, list[tuple[int, int, float]]] = {}
    filled = dropped = 0
    for recording, rows in _tables(footprint):
        if rows.channel not in places:
            continue
        place = places[rows.channel]
        _check_length(rows, recipe, place)
        values, observed = _on_grid(rows, recipe.x, recipe.x_unit), recipe.observed[place]
        covered = np.isfinite(values[:, observed]).mean(axis=1)
        usable = np.flatnonzero(covered >= LEAST_COVERED)
        dropped += len(values) - len(usable)
        filled += int((covered[usable] < 1).sum())
        if len(usable):
            curves.setdefault(place, []).append(_filled(values[usable], observed))
            origins.setdefault(place, []).extend((recording, row, 0.0) for row in usable.tolist())
    if not curves:
        raise InputError(
            f"{footprint.recordings[0].path}: the curves of '{footprint.name}' cover less than half of the "
            f"{len(recipe.x)} points that are expected."
        )
    envelopes = {place: np.concatenate(parts) for place, parts in curves.items()}
    return FootprintEchoes(
        one_footprint(footprint, recipe, envelopes),
        np.array([origin for place in sorted(origins) for origin in origins[place]], ORIGIN),
        tuple(_flags(footprint.name, recipe, envelopes, filled, dropped)),
    )


def _flags(
    name: str, recipe: Recipe, envelopes: dict[int, Floats], filled: int, dropped: int
) -> Iterator[Flag]:
    peak = max(float(np.nanmax(np.abs(values))) for values in envelopes.values())
    if peak <= recipe.faint_level:
        yield Flag(
            name, "no echo", f"It peaks at {peak:.3g}, where others reach {recipe.faint_level / FAINT:.4g}."
        )
    missing = [channel.name for place, channel in enumerate(recipe.channels) if place not in envelopes]
    if missing:
        yield Flag(name, "missing band", f"It has no curves for {', '.join(missing)}.")
    if filled:
        yield Flag(
            name, "gaps", f"Missing values were filled in from their neighbours in {filled} of its curves."
        )
    if dropped:
        yield Flag(name, "gaps", f"Curves that were mostly empty were left out: {dropped}.")


def _tables(footprint: Footprint) -> Iterator[tuple[int, Rows]]:
    """An audio file is one curve for each track."""
    for place, recording in enumerate(footprint.recordings):
        length = recording.values.shape[1] if isinstance(recording, Rows) else recording.frames
        if length > MAX_CURVE_POINTS:
            raise InputError(
                f"{recording.path}: a curve of {length:,} points is past the limit of {MAX_CURVE_POINTS:,}. "
                "If these are raw pings, they need a sample rate, and must not be marked as envelopes."
            )
        if isinstance(recording, Rows):
            yield place, recording if recording.x is None else replace(recording, sample_rate=None)
        else:
            for track, values in enumerate(recording.read(0, length).T):
                yield place, Rows(recording.path, values[None], track_source(track), recording.sample_rate)


def _axis(rows: Rows, x_unit: str) -> Floats | None:
    if rows.x is None and rows.sample_rate and x_unit == "ms":
        return np.arange(rows.values.shape[1]) * (1000 / rows.sample_rate)
    return rows.x


def _grid(tables: list[Rows]) -> tuple[Floats, str]:
    """The longest curve's own axis; otherwise its sample times, or its sample numbers."""
    longest = max(tables, key=lambda rows: rows.values.shape[1])
    x_unit = "ms" if longest.sample_rate else ""
    x = _axis(longest, x_unit)
    return np.asarray(np.arange(longest.values.shape[1]) if x is None else x, np.float64), x_unit


def _on_grid(rows: Rows, x: Floats, x_unit: str) -> Floats:
    """NaN where a curve does not reach."""
    own = _axis(rows, x_unit)
    shared = min(rows.values.shape[1], len(x))
    if own is None or np.allclose(own[:shared], x[:shared], rtol=0, atol=1e-3 * np.ptp(x) / len(x)):
        values = np.full((len(rows.values), len(x)), np.nan, np.float32)
        values[:, :shared] = rows.values[:, :shared]
        return values
    order = np.argsort(own)
    return np.array([np.interp(x, own[order], row[order], np.nan, np.nan) for row in rows.values], np.float32)


def _check_length(rows: Rows, recipe: Recipe, channel: int) -> None:
    """Without an axis, there is no telling how a curve of another length lines up."""
    longer = np.isfinite(rows.values[:, len(recipe.x) :]).any()
    shorter = recipe.observed[channel, rows.values.shape[1] :].any() and not recipe.ragged
    if _axis(rows, recipe.x_unit) is None and (longer or shorter):
        raise InputError(
            f"{rows.path}: its curves have {rows.values.shape[1]} points, and the training data's had "
            f"{len(recipe.x)}."
        )


def _extent(counts: Floats) -> Bools:
    common = np.flatnonzero(counts >= LEAST_OBSERVED * counts.max())
    places = np.arange(len(counts))
    return (places >= common[0]) & (places <= common[-1])


def _filled(values: Floats, observed: Bools) -> Floats:
    places = np.arange(values.shape[1])
    for row in np.flatnonzero(~np.isfinite(values[:, observed]).all(axis=1)):
        known = np.isfinite(values[row])
        values[row] = np.interp(places, places[known], values[row, known])
    values[:, ~observed] = np.nan
    return values
