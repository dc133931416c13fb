"""Small surveys of any shape, with values drawn from the mixed model itself."""

import numpy as np

from engine.settings import Settings
from engine.signal.curves import Curves, FootprintTable

MODELS = [(family, preset) for family in ("gaussian", "robust") for preset in ("default", "published")]


def settings_for(family="gaussian", preset="default", **model):
    return Settings(threads=1).changed(model={"family": family, "preset": preset, **model})


def survey(labels, pings, points=32, seed=0, spreads=(1.0, 0.5, 1.0), **columns):
    """`labels` has a letter for each footprint, and `pings` broadcasts to (footprints, channels)."""
    rng = np.random.default_rng(seed)
    pings = np.broadcast_to(pings, (len(labels), np.shape(np.atleast_2d(pings))[1]))
    footprint, channel = np.divmod(np.repeat(np.arange(pings.size), pings.ravel()), pings.shape[1])
    names = tuple(f"f{row:04}" for row in range(len(labels)))
    table = FootprintTable(names, tuple(labels), {k: tuple(map(str, v)) for k, v in columns.items()})
    x = np.linspace(0, 1, points)
    values = (
        true_mean(x, table.terrain_index[footprint, None], channel[:, None])
        + rng.normal(0, spreads[0], (len(labels), points))[footprint]
        + rng.normal(0, spreads[1], (*pings.shape, points))[footprint, channel]
        + rng.normal(0, spreads[2], (len(footprint), points))
    )
    channels = tuple(f"c{place}" for place in range(pings.shape[1]))
    ping = np.concatenate([np.arange(count) for count in pings.ravel()])
    observed = np.ones((len(channels), points), bool)
    return Curves(values.astype(np.float32), footprint, channel, ping, table, channels, observed, x, "")


def true_mean(x, terrain, channel):
    return (4 + channel) * np.exp(-(((x - 0.3 - 0.15 * terrain) / 0.12) ** 2))
