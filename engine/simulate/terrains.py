"""Kinds of ground, each a few layers of point scatterers. The figures are plausible, not measured."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Layer:
    """Scatterers of one kind. Lengths are in metres."""

    density: float  # scatterers a square metre; fine grains are lumped, which keeps their speckle
    backscatter_db: float  # the whole layer's strength at 32 kHz, against dry sand
    heights: tuple[float, float]  # the lowest and highest, above the ground
    frequency_power: float  # amplitude grows as frequency to this power: 0 for large things, 2 for tiny
    glint: float = 0.3  # spread of log amplitude: flat faces flash when they point at the sonar
    sway: float = 0.0  # movement between pings in an ordinary breeze
    patchiness: float = 0.2  # spread of the log of the amount, between footprints
    surface: bool = False  # a rough surface dims at grazing angles, by Lambert's law


@dataclass(frozen=True)
class Terrain:
    name: str
    layers: tuple[Layer, ...]
    mirror: float = 0.0  # the share of amplitude that is reflected straight back from below the sonar


GRASS = Terrain(
    "grass",
    (
        Layer(80, -5, (0, 0.01), 1.0, surface=True),  # soil, in the blades' shadow
        Layer(200, 1, (0.01, 0.12), 0.8, sway=0.0003, patchiness=0.4),  # blades
    ),
)
RAINFOREST = Terrain(
    "rainforest",
    (
        Layer(120, -3, (0, 0.02), 0.8, surface=True),  # damp loose dirt
        Layer(60, 1, (0, 0.05), 0.3, glint=0.7, sway=0.0001, patchiness=0.4),  # fallen leaves
        Layer(8, -1, (0.02, 0.12), 0.3, glint=0.6, patchiness=0.6),  # branches
    ),
)
SAND = Terrain("sand", (Layer(220, 0, (0, 0.01), 1.2, surface=True, patchiness=0.3),))

SHRUBS = Terrain(
    "shrubs",
    (
        Layer(80, -7, (0, 0.01), 1.0, surface=True),  # soil, in the canopy's shadow
        Layer(200, 4, (0.1, 0.38), 0.3, glint=0.7, sway=0.001, patchiness=0.4),  # leaves
        Layer(15, -3, (0, 0.3), 0.5, glint=0.5, sway=0.0001),  # stems
    ),
)
# Stones are about a wavelength across, so they scatter far more than sand does, and alike at both bands.
GRAVEL = Terrain("gravel", (Layer(220, 10, (0, 0.025), 0.1, glint=0.5, surface=True),))
# A mirror sends an oblique beam onwards. What returns is faint ripple, and a side lobe from below.
STILL_WATER = Terrain(
    "still water", (Layer(150, -20, (0, 0.001), 1.0, sway=0.001, surface=True),), mirror=1.0
)

KNOWN_TERRAINS = (GRASS, RAINFOREST, SAND)
NEW_TERRAINS = (SHRUBS, GRAVEL, STILL_WATER)
TERRAINS = {terrain.name: terrain for terrain in KNOWN_TERRAINS + NEW_TERRAINS}


def equal_terrains(terrain: Terrain = GRASS, count: int = 3) -> tuple[Terrain, ...]:
    """One kind of ground under several names, so that any difference found is a false one."""
    return tuple(replace(terrain, name=f"{terrain.name} {place + 1}") for place in range(count))
