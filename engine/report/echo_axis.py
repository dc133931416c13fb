"""What every figure along the echo shares."""

from dataclasses import dataclass

import numpy as np

from ..analysis.bands import stretches
from ..arrays import Bools, Floats
from .figure import Mark, Panel, Spans


@dataclass(frozen=True)
class EchoAxis:
    x_unit: str
    metres_per_x: float | None

    @property
    def quantity(self) -> str:
        """Curves that were taken as they are need not be envelopes."""
        return "Envelope" if self.x_unit else "Signal"

    @property
    def without_range(self) -> EchoAxis:
        """For small panels, where a second axis would crowd out the curves."""
        return EchoAxis(self.x_unit, None)

    def panel(
        self,
        marks: list[Mark],
        title: str,
        y_label: str,
        y_range: tuple[float, float] | None = None,
        *,
        log_y: bool = False,
    ) -> Panel:
        x_label = f"Time ({self.x_unit})" if self.x_unit else "Position along the curve"
        return Panel(
            tuple(marks),
            title,
            x_label,
            y_label,
            y_range=y_range,
            log_y=log_y,
            metres_per_x=self.metres_per_x,
        )


def shaded(x: Floats, flagged: Bools, name: str, colour: str | None = None) -> Spans:
    """Each point is shaded half way to its neighbours, so that a single one still shows."""
    edges = np.concatenate([x[:1], (x[1:] + x[:-1]) / 2, x[-1:]])
    return Spans(
        tuple((float(edges[part.start]), float(edges[part.stop])) for part in stretches(flagged)),
        name,
        colour,
    )


def shared_range(*curves: Floats) -> tuple[float, float] | None:
    """One range for panels that are meant to be compared."""
    values = np.concatenate([np.ravel(curve) for curve in curves] or [np.zeros(0)])
    values = values[np.isfinite(values)]
    if not values.size or not (margin := 0.04 * float(np.ptp(values))):
        return None
    return float(values.min()) - margin, float(values.max()) + margin


def columns_for(panels: int) -> int:
    return 2 if panels == 4 else min(max(panels, 1), 3)
