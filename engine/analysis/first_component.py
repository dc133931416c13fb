"""Do batches differ within one terrain? The first principal component shows it, free of the labels."""

import numpy as np

from ..arrays import Floats, Ints
from ..signal.curves import Curves


def first_component(footprint_curves: Curves, terrain: str, channel: str) -> tuple[Ints, Floats, float]:
    """One terrain's footprints, their scores, and the share of their variance that the component holds."""
    curves = footprint_curves
    place = curves.channels.index(channel)
    own = np.array(curves.footprints.labels)[curves.footprint] == terrain
    rows = np.flatnonzero(own & (curves.channel == place))
    if len(rows) < 2:
        return curves.footprint[rows], np.zeros(len(rows)), 0.0
    values = curves.values[rows][:, curves.observed[place]].astype(float)
    values -= values.mean(axis=0)
    left, sizes, right = np.linalg.svd(values, full_matrices=False)
    scores = left[:, 0] * sizes[0] * np.copysign(1, right[0].sum())  # louder is higher
    return curves.footprint[rows], scores, float(sizes[0] ** 2 / max(np.sum(sizes**2), 1e-300))
