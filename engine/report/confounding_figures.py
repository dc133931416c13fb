"""How batches line up with terrain, and whether they change the echoes within one terrain."""

import numpy as np

from ..analysis.confounding import Association, Confounding, condition_columns
from ..analysis.first_component import first_component
from ..settings import Settings
from ..signal.curves import Curves
from .colours import terrain_colours
from .echo_axis import columns_for
from .figure import Cells, Figure, Mark, Panel, Points

MOST_LEVELS = 16


def counts_figure(confounding: Confounding, found: Association) -> Figure:
    shown = np.sort(np.argsort(-found.counts.sum(axis=0), kind="stable")[:MOST_LEVELS])
    panel = Panel(
        (Cells(found.counts[:, shown].astype(float)),),
        x_label=found.column,
        x_ticks=tuple(found.levels[place] for place in shown),
        y_ticks=confounding.terrains,
    )
    caption = "In a balanced survey, every terrain is spread over the columns in the same way."
    if len(shown) < len(found.levels):
        caption += f" The commonest {len(shown)} of {len(found.levels)} values are shown."
    return Figure(f"Footprints by terrain and {found.column}", (panel,), caption)


def component_figure(footprint_curves: Curves, settings: Settings, terrain: str, channel: str) -> Figure:
    """A panel for each column that varies within the terrain; none if there is no such column."""
    footprints, scores, share = first_component(footprint_curves, terrain, channel)
    colour = terrain_colours(footprint_curves.footprints.terrains)[terrain]
    panels = []
    for column, cells in condition_columns(footprint_curves.footprints, settings).items():
        own = np.array(cells)[footprints]
        levels = sorted(set(own.tolist()), key=_natural_order)[:MOST_LEVELS]
        if len(levels) > 1:
            marks = _score_marks([scores[own == level] for level in levels], colour)
            panels.append(
                Panel(marks, "", column, "Component score", tuple(levels), x_range=(-0.5, len(levels) - 0.5))
            )
    where = f"{terrain}, {channel}" if len(footprint_curves.channels) > 1 else terrain
    caption = (
        f"The first principal component holds {share:.0%} of the variation between these footprints. "
        "They are all of one terrain, so a step from one value to the next cannot come from the terrain."
    )
    return Figure(f"Batches within {where}", tuple(panels), caption, columns_for(len(panels)))


def _score_marks(by_level: list[np.ndarray], colour: str) -> tuple[Mark, ...]:
    # The golden ratio spreads points sideways evenly, with no random numbers.
    x = [place - 0.22 + 0.26 * (0.618 * np.arange(len(own)) % 1) for place, own in enumerate(by_level)]
    lower, median, upper = np.array([np.quantile(own, (0.25, 0.5, 0.75)) for own in by_level]).T
    return (
        Points(np.concatenate(x), np.concatenate(by_level), "Footprint", colour, size=5),
        Points(np.arange(len(by_level)) + 0.2, median, "Median and quartiles", lower=lower, upper=upper),
    )


def _natural_order(level: str) -> tuple[float, str]:
    try:
        return float(level.split(" to ")[0]), level
    except ValueError:
        return np.inf, level
