"""Extremely randomised trees (Geurts, Ernst and Wehenkel 2006), grown on pings drawn from each footprint."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...compiled import kernel

TREES = 300
ROWS_WANTED = 120  # small surveys give each tree more than one ping of each footprint
MOST_PINGS = 3
LEAF = -1


@dataclass(frozen=True, eq=False)
class Forest:
    """All the trees' nodes, end to end."""

    roots: Ints
    feature: Ints  # LEAF at a leaf
    threshold: Floats
    link: Ints  # the first of a node's two children, or a leaf's terrain

    def votes(self, rows: Floats, terrains: int) -> Floats:
        """The share of trees for each terrain."""
        votes = np.zeros((len(rows), terrains))
        _vote(
            np.ascontiguousarray(rows, np.float32), self.roots, self.feature, self.threshold, self.link, votes
        )
        return votes / len(self.roots)


def grow_forest(rows: Floats, counts: Ints, terrain: Ints, seed: int) -> Forest:
    """`rows` holds `counts` pings of each footprint in turn. Every footprint gives a tree as many rows."""
    random = np.random.default_rng(seed)
    draws = int(np.clip(ROWS_WANTED // len(counts), 1, MOST_PINGS))
    footprint = np.repeat(np.arange(len(counts)), draws)
    starts = np.cumsum(counts) - counts
    samples = starts[footprint] + random.integers(counts[footprint], size=(TREES, len(footprint)))
    samples = samples.astype(np.uint32)  # unsigned indices need no check for a negative one
    feature, link = np.zeros((2, 2 * samples.size), np.int32)
    threshold = np.zeros(len(feature), np.float32)
    roots = np.zeros(TREES, np.int32)
    columns = np.ascontiguousarray(rows.T, np.float32)
    weights = 1 / np.maximum(np.bincount(terrain), 1)  # terrains count the same: priors come in later
    tries = int(np.ceil(np.sqrt(len(columns))))
    nodes = _grow(
        columns,
        np.repeat(terrain, counts).astype(np.uint32),
        weights,
        samples,
        tries,
        seed,
        roots,
        feature,
        threshold,
        link,
    )
    return Forest(roots, feature[:nodes].copy(), threshold[:nodes].copy(), link[:nodes].copy())


@kernel()
def _grow(
    columns: Floats,
    terrain: Ints,
    weights: Floats,
    samples: Ints,
    tries: int,
    seed: int,
    roots: Ints,
    feature: Ints,
    threshold: Floats,
    link: Ints,
) -> int:
    """Fills the node arrays, breadth first, and returns how many nodes there are."""
    np.random.seed(seed)  # numba's generator is the thread's own
    first, last = np.zeros(len(feature), np.int32), np.zeros(len(feature), np.int32)
    whole, left = np.zeros(len(weights)), np.zeros(len(weights), np.int32)
    node = nodes = 0
    for tree in range(len(samples)):
        sample = samples[tree]
        roots[tree], last[nodes] = nodes, len(sample)
        nodes += 1
        while node < nodes:
            rows = sample[first[node] : last[node]]
            whole[:] = 0
            for row in rows:
                whole[terrain[row]] += weights[terrain[row]]
            feature[node], link[node] = LEAF, np.argmax(whole)
            best, pure = 0.0, whole.sum() * (1 - 1e-9)
            for _ in range(tries if whole[link[node]] < pure else 0):
                column = int(np.random.random() * len(columns))
                cut, purity = _try_cut(columns[column], rows, terrain, weights, whole, left)
                if purity > best:
                    best, feature[node], threshold[node] = purity, column, cut
                if best > pure:
                    break
            if feature[node] != LEAF:
                middle = first[node] + _partition(columns[feature[node]], rows, threshold[node])
                link[node] = nodes
                first[nodes], last[nodes] = first[node], middle
                first[nodes + 1], last[nodes + 1] = middle, last[node]
                nodes += 2
            node += 1
    return nodes


@kernel(inline="always")
def _try_cut(
    values: Floats, rows: Ints, terrain: Ints, weights: Floats, whole: Floats, left: Ints
) -> tuple[np.float32, float]:
    """A random cut and the Gini purity of its two sides, or 0 if it parts nothing."""
    low = high = values[rows[0]]
    for place in range(len(rows)):
        value = values[rows[place]]
        low, high = min(low, value), max(high, value)
    cut = np.float32(low + np.random.random() * (high - low))
    if cut >= high:
        return cut, 0.0
    for place in range(len(left)):
        left[place] = 0
    for place in range(len(rows)):
        left[terrain[rows[place]]] += values[rows[place]] <= cut
    left_size = right_size = left_squares = right_squares = 0.0
    for place in range(len(whole)):
        part = left[place] * weights[place]
        left_size += part
        left_squares += part**2
        right_size += whole[place] - part
        right_squares += (whole[place] - part) ** 2
    return cut, left_squares / left_size + right_squares / right_size


@kernel()
def _partition(values: Floats, rows: Ints, cut: np.float32) -> int:
    below = 0
    for place in range(len(rows)):
        if values[rows[place]] <= cut:
            rows[below], rows[place] = rows[place], rows[below]
            below += 1
    return below


@kernel()
def _vote(rows: Floats, roots: Ints, feature: Ints, threshold: Floats, link: Ints, votes: Floats) -> None:
    for root in roots:
        for row in range(len(rows)):
            node = root
            while feature[node] != LEAF:
                node = link[node] + (rows[row, feature[node]] > threshold[node])
            votes[row, link[node]] += 1
