"""Rigs and terrains drawn at random, so that no result rests on the few that have names."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.readers.survey import Survey
from engine.simulate.rigs import Rig
from engine.simulate.terrains import Layer, Terrain
from tests.reference import foreign_rig


def log_uniform(random, low, high):
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def random_rig(random):
    """One band or two; a single one may be a chirp."""
    two_bands, reach = random.random() < 0.5, random.uniform(0.7, 1.8)
    lowest = round(random.uniform(22e3, 34e3) if two_bands else random.uniform(28e3, 65e3))
    chirp = not two_bands and random.random() < 0.3
    return Rig(
        carriers=(lowest, round(lowest * random.uniform(1.5, 1.8))) if two_bands else (lowest,),
        height=reach * random.uniform(0.45, 0.68),
        slant_range=reach,
        beam_degrees=random.uniform(15, 22) * max(1, lowest / 45e3),
        pulse_seconds=0.001 if chirp else random.uniform(0.0002, 0.00045),
        sweep=15e3 * chirp,
        direct=random.choice([0, 0.05, 0.5, 0.5, 0.5]),
        noise=random.uniform(0.0005, 0.0025),
    )


def random_terrain(random, name):
    """A rough surface under up to two layers of cover."""
    surface = Layer(
        density=random.uniform(80, 220),
        backscatter_db=random.uniform(-9, 6),
        heights=(0, random.uniform(0.003, 0.03)),
        frequency_power=random.uniform(0.1, 1.6),
        glint=random.uniform(0.2, 0.6),
        patchiness=random.uniform(0.15, 0.4),
        surface=True,
    )
    return Terrain(name, (surface, *(random_cover(random) for _ in range(random.integers(3)))))


def random_cover(random):
    top = log_uniform(random, 0.03, 0.3)
    return Layer(
        density=log_uniform(random, 10, 250),
        backscatter_db=random.uniform(-6, 4),
        heights=(top * random.uniform(0, 0.3), top),
        frequency_power=random.uniform(0, 1.5),
        glint=random.uniform(0.2, 0.8),
        sway=random.choice([0, 1, 1]) * log_uniform(random, 0.00005, 0.001),
        patchiness=random.uniform(0.2, 0.6),
    )


def random_studies(count, terrains):
    """A rig, a number of pings and some terrains for each. None of these seeds was used in design."""
    for seed in range(20_000, 20_000 + count):
        random = np.random.default_rng(seed)
        rig, pings = random_rig(random), int(random.choice([1, 2, 3, 5, 8]))
        yield rig, pings, tuple(random_terrain(random, f"ground {place}") for place in range(terrains))


def foreign_studies(count):
    """Surveys from the second simulation, whose three terrains differ in their scatterers and their span."""
    for seed in range(40_000, 40_000 + count):
        random, rig, footprints = np.random.default_rng(seed), foreign_rig.random_rig(seed), []
        for place in range(3):
            span = np.add(rig.echo, np.ptp(rig.echo) * random.uniform(0, 0.25, 2) * (1, -1))
            ground = replace(rig, echo=tuple(span), scatterers=round(log_uniform(random, 4, 200)))
            footprints += [
                replace(one, name=f"ground {place} {one.name}", label=f"ground {place}")
                for one in foreign_rig.foreign_survey(ground, 20, [seed, place])[0].footprints
            ]
        yield Survey(Path("foreign"), tuple(footprints))
