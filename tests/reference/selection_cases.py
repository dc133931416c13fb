"""Simulated data for the selection model, with a known answer."""

import numpy as np

from engine.models.selection.problem import make_problem
from engine.settings.selection import SelectionSettings
from engine.signal.curves import Curves, FootprintTable

POINTS = 64
X = (np.arange(POINTS) + 0.5) / POINTS
WAVES = np.sqrt(2) * np.sin(np.pi * np.outer(np.arange(1, 13), X))  # not the model's own basis


def as_curves(values, labels, **columns):
    """`values` is (footprints, channels, points), with one ping each."""
    rows, channels, points = values.shape
    table = FootprintTable(
        tuple(f"f{row:05}" for row in range(rows)),
        tuple(map(str, labels)),
        {name: tuple(map(str, cells)) for name, cells in columns.items()},
    )
    return Curves(
        values=values.reshape(-1, points).astype(np.float32),
        footprint=np.repeat(np.arange(rows), channels),
        channel=np.tile(np.arange(channels), rows),
        ping=np.zeros(rows * channels, np.int64),
        footprints=table,
        channels=tuple(f"c{channel:02}" for channel in range(channels)),
        observed=np.ones((channels, points), bool),
        x=np.arange(points, dtype=float),
        x_unit="",
    )


def random_curves(rng, rows, channels):
    smooth = (rng.normal(size=(rows, channels, len(WAVES))) / np.arange(1, len(WAVES) + 1)) @ WAVES
    return smooth + 0.1 * rng.normal(size=smooth.shape)


def recovery_case(channels, active, rows=1000, batches=2, seed=0):
    """Each batch has its own offset and its own version of each active channel's coefficient function."""
    rng = np.random.default_rng(seed)
    values, batch = random_curves(rng, rows, channels), np.arange(rows) % batches
    chosen = np.sort(rng.permutation(channels)[:active])
    shared = rng.normal(size=(active, 4))
    shared *= 1.5 / np.linalg.norm(shared, axis=1, keepdims=True)
    functions = (shared + 0.3 * rng.normal(size=(batches, active, 4))) @ WAVES[:4]
    latent = np.einsum("rcx,rcx->r", values[:, chosen], functions[batch]) / POINTS + rng.normal(size=rows)
    values += random_curves(rng, batches, channels)[batch]
    curves = as_curves(values, np.where(latent > 0, "sand", "grass"), device=batch)
    return curves, {curves.channels[channel] for channel in chosen}


def rival_pairs_case(rows=400, seed=0):
    """Channel 1 nearly duplicates channel 0, and 3 nearly duplicates 2. The terrain is in the differences.

    Each pair explains the labels and no mixed pair does, so the posterior has two distant modes.
    """
    rng = np.random.default_rng(seed)
    signal = random_curves(rng, rows, 1)[:, 0]
    values = random_curves(rng, rows, 6)
    for first in (0, 2):
        values[:, first + 1] = values[:, first] + 0.3 * signal + 0.003 * random_curves(rng, rows, 1)[:, 0]
    latent = 1.5 * signal @ WAVES[0] / POINTS + rng.normal(size=rows)
    return as_curves(values, np.where(latent > 0, "sand", "grass"), device=np.arange(rows) % 2)


def confounded_case(rows=200, share=0.9, seed=0, devices=("old", "new")):
    """Channel 0 carries the terrain and the device, channel 1 the device alone, and channel 2 nothing."""
    rng = np.random.default_rng(seed)
    device = np.arange(rows) % 2
    sand = (np.arange(rows) // 2 < share * rows / 2) == device
    values = random_curves(rng, rows, 3)
    values[:, 0] += 2.0 * sand[:, None] * WAVES[0] + 1.0 * device[:, None] * WAVES[0]
    values[:, 1] += 4.0 * device[:, None] * WAVES[0]
    return as_curves(values, np.where(sand, "sand", "grass"), device=np.array(devices)[device])


def small_problem(rows=24, sizes=(2, 1, 2), batches=2, terrains=2, seed=0, **settings):
    """The paper's posterior, unbalanced, with one covariate and with predictors that are correlated."""
    rng = np.random.default_rng(seed)
    common = rng.normal(size=(rows, 1))
    scores = [0.6 * (rng.normal(size=(rows, size)) + common) for size in sizes]
    batch = np.append(np.arange(batches), rng.choice(batches, rows - batches))
    utilities = scores[0] @ rng.normal(size=(sizes[0], terrains)) + rng.normal(size=(rows, terrains))
    settings = SelectionSettings(**settings)
    covariate = rng.normal(size=(rows, 1))
    problem = make_problem(scores, covariate, utilities.argmax(axis=1), terrains, batch, batches, settings)
    return problem._replace(make_up_freedom=np.zeros(batches, np.int64)), settings
