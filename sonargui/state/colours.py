"""Colours for terrains that a model may or may not know."""

from collections.abc import Iterable

from engine.report.colours import series_colour, terrain_colours


def colours_beside(modelled: Iterable[str], others: Iterable[str]) -> dict[str, str]:
    """A model's terrains keep the colours of its figures, and the others take those that follow."""
    colours = terrain_colours(modelled)
    added = sorted(set(others) - set(colours))
    return colours | {name: series_colour(place) for place, name in enumerate(added, len(colours))}
