"""Quality flags that come from comparing footprints, and a summary of all flags."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import get_args

import numpy as np

from ..arrays import Floats
from .curves import Curves, FootprintTable
from .flags import Flag, FlagKind

STRETCHES = 12
NEIGHBOURS = 3
MOST_REFERENCES = 600
FEWEST_FOOTPRINTS = 8
OUTLIER_RATIO = 3.0  # against the distance that three footprints in four stay within
ODD_PING_RATIO = 5.0

PLURALS: dict[FlagKind, str] = {
    "no echo": "No echo, only noise",
    "missing band": "A band or channel is missing",
    "changed gain": "The gain seems changed",
    "clipping": "Clipped echoes",
    "missed pings": "Missed pings",
    "gaps": "Gaps in the data",
    "outlier": "Unusual echoes",
}


def survey_flags(curves: Curves, flags: Sequence[Flag], count_pings: bool) -> Iterator[Flag]:
    """`flags` are those already raised, which are not raised again in other words."""
    explained = {(flag.footprint, flag.kind) for flag in flags}
    names = curves.footprints.names
    if count_pings:
        yield from (flag for flag in _few_pings(curves) if (flag.footprint, flag.kind) not in explained)
    if len(names) < FEWEST_FOOTPRINTS:
        return
    found: dict[int, str] = {}
    for channel in range(len(curves.channels)):
        found |= _outliers(curves, channel)
    for place, detail in sorted(found.items()):
        if not {(names[place], "no echo"), (names[place], "changed gain")} & explained:
            yield Flag(names[place], "outlier", detail)


def _few_pings(curves: Curves) -> Iterator[Flag]:
    """Only where the survey clearly meant to have the same number everywhere."""
    counts = np.zeros(len(curves.footprints), np.int64)
    np.maximum.at(counts, curves.footprint, curves.ping + 1)
    usual = int(np.bincount(counts).argmax())
    if np.mean(counts == usual) >= 0.7:
        for place in np.flatnonzero(counts < usual):
            detail = f"Pings found: {counts[place]}, where most footprints have {usual}."
            yield Flag(curves.footprints.names[place], "missed pings", detail)


def _outliers(curves: Curves, channel: int) -> dict[int, str]:
    rows = np.flatnonzero(curves.channel == channel)
    footprints, firsts, counts = np.unique(curves.footprint[rows], return_index=True, return_counts=True)
    if len(footprints) < FEWEST_FOOTPRINTS:
        return {}
    shapes = _coarse_shapes(curves, channel)[rows]
    typical = np.array([np.median(part, axis=0) for part in np.split(shapes, firsts[1:])])
    found = {}

    strays = np.linalg.norm(shapes - np.repeat(typical, counts, axis=0), axis=1)
    isolation = _isolation(typical)
    if (counts > 2).any():
        usual = np.maximum(
            [np.median(part) for part in np.split(strays, firsts[1:])], np.quantile(isolation, 0.75) / 2
        )
        odd = np.add.reduceat(strays > ODD_PING_RATIO * np.repeat(usual, counts), firsts)
        for place in np.flatnonzero(odd * (counts > 2)):
            found[int(footprints[place])] = f"Pings unlike its others: {odd[place]} of {counts[place]}."
    for place in np.flatnonzero(isolation > OUTLIER_RATIO * np.quantile(isolation, 0.75)):
        found[int(footprints[place])] = f"Its echo in {curves.channels[channel]} is unlike any other's."
    return found


def _coarse_shapes(curves: Curves, channel: int) -> Floats:
    """Each echo's mean in a few stretches, which smooths speckle away, on a scale that tames glints."""
    extent = np.flatnonzero(curves.observed[channel])
    edges = np.unique(np.linspace(0, len(extent), STRETCHES + 1).astype(int))
    means = np.add.reduceat(curves.values[:, extent[0] : extent[-1] + 1], edges[:-1], axis=1) / np.diff(edges)
    return np.arcsinh(means / (np.median(np.abs(means[curves.channel == channel])) or 1.0))


def _isolation(shapes: Floats) -> Floats:
    """Each footprint's distance to one of its nearest neighbours."""
    references = shapes[:: -(-len(shapes) // MOST_REFERENCES)]
    squares = (shapes**2).sum(axis=1)[:, None] + (references**2).sum(axis=1) - 2 * shapes @ references.T
    return np.sqrt(np.maximum(np.partition(squares, NEIGHBOURS, axis=1)[:, NEIGHBOURS], 0))


def summarise_flags(flags: Sequence[Flag], footprints: FootprintTable) -> Iterator[str]:
    """A sentence for each kind of flag, which says so when it falls mostly in one terrain."""
    return (count + warning for count, warning in _summaries(flags, footprints))


def lopsided_flags(flags: Sequence[Flag], footprints: FootprintTable) -> Iterator[str]:
    """Only the sentences about faults that fall mostly in one terrain."""
    return (count + warning for count, warning in _summaries(flags, footprints) if warning)


def _summaries(flags: Sequence[Flag], footprints: FootprintTable) -> Iterator[tuple[str, str]]:
    labels = dict(zip(footprints.names, footprints.labels, strict=True))
    for kind in get_args(FlagKind):
        flagged = {flag.footprint for flag in flags if flag.kind == kind and flag.footprint in labels}
        if flagged:
            sentence = f"{PLURALS[kind]}: {len(flagged)} of {len(labels)} footprints."
            terrains = [labels[name] for name in sorted(flagged)]
            # Unusual echoes are no fault of the recording: some terrains just vary more.
            yield sentence, "" if kind == "outlier" else _concentration(terrains, footprints.labels)


def _concentration(flagged: Sequence[str], labels: Sequence[str]) -> str:
    terrain, count = Counter(flagged).most_common(1)[0]
    share = labels.count(terrain) / len(labels)
    chance_spread = (len(flagged) * share * (1 - share)) ** 0.5
    if not terrain or 2 * count <= len(flagged) or count - share * len(flagged) <= 3 * chance_spread:
        return ""
    return (
        f" They fall mostly in one class: {count} are '{terrain}'. "
        "A model may learn this fault in place of the terrain."
    )
