"""Small surveys of smooth random curves, whose truth is known."""

from dataclasses import replace

import numpy as np

from engine.analysis.find_effects import Resampler, find_effects
from engine.analysis.summary import footprint_curves
from engine.models.mixed import sample
from engine.settings import Settings
from engine.signal.curves import Curves, FootprintTable

POINTS = 64
X = np.linspace(2, 12, POINTS)
BUMP = np.exp(-0.5 * ((X - 6) / 0.5) ** 2)
QUICK = Settings().changed(threads=1, sampling={"sweep_limit": 200}, inference={"resamples": 1000})


def smooth_noise(random, *shape):
    white = random.normal(size=(*shape, POINTS + 4))
    return sum(white[..., shift : shift + POINTS] for shift in range(5)) / np.sqrt(5)


def survey(random, sizes=(12, 12), pings=3, channels=2, columns=None, extra=0.0):
    """`extra` is added to the (footprints, channels, pings, points) echoes."""
    labels = tuple("abcdef"[place] for place, size in enumerate(sizes) for _ in range(size))
    count = len(labels)
    values = 10 + extra + smooth_noise(random, count, 1, 1) + 0.5 * smooth_noise(random, count, channels, 1)
    values = values + 0.3 * random.normal(size=(count, channels, pings, POINTS))
    footprint, channel, ping = np.indices((count, channels, pings)).reshape(3, -1)
    cells = {name: tuple(map(str, column)) for name, column in (columns or {}).items()}
    return Curves(
        values=values.reshape(-1, POINTS).astype(np.float32),
        footprint=footprint,
        channel=channel,
        ping=ping,
        footprints=FootprintTable(tuple(f"f{row:03}" for row in range(count)), labels, cells),
        channels=("low", "high")[:channels],
        observed=np.ones((channels, POINTS), bool),
        x=X,
        x_unit="ms",
    )


def by_footprint(sizes, curves):
    """An `extra` that adds one curve to each terrain."""
    return np.repeat([np.broadcast_to(curve, POINTS) for curve in curves], sizes, axis=0)[:, None, None]


def without(curves, rows):
    parts = ("values", "footprint", "channel", "ping")
    return replace(curves, **{name: getattr(curves, name)[~rows] for name in parts})


def effects_of(curves, settings=QUICK):
    return find_effects(sample(curves, settings), footprint_curves(curves, settings), settings)


def bands_of(curves, kind, settings=QUICK):
    """The first effect of a kind, with no fit."""
    resampler = Resampler(footprint_curves(curves, settings), settings)
    bands, tested = resampler.bands(next(term for term in resampler.terms if term.kind == kind))
    assert tested
    return bands
