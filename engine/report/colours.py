"""Colours that colour-blind readers can tell apart, on light and dark backgrounds."""

from collections.abc import Iterable

# Okabe and Ito's set, then Paul Tol's muted set.
PALETTE = (
    "#009e73", "#0072b2", "#e69f00", "#cc79a7", "#d55e00", "#56b4e9",
    "#999933", "#aa4499", "#44aa99", "#cc6677", "#888888", "#882255",
)  # fmt: skip
FLAGGED = "#f0c419"


def series_colour(place: int) -> str:
    return PALETTE[place % len(PALETTE)]


def terrain_colours(terrains: Iterable[str]) -> dict[str, str]:
    """Give it all the terrains, so that each keeps its colour everywhere."""
    return {terrain: series_colour(place) for place, terrain in enumerate(sorted(set(terrains)))}
