"""Classifiers of single pings that err in different ways, so that together they err less."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Bools, Floats, Ints
from .descriptors import Kind
from .features import Features
from .forest import Forest, grow_forest
from .portraits import Portraits, terrain_means
from .traits import Trait

MOST_PINGS = 10  # of each footprint, in training
PINGS_WANTED = 2400  # in all
MOST_EXAMPLES = 400  # where the work grows with their cube
MOST_DEVIATIONS = 6.0
LEAST_RELEVANCE = 0.01
KERNEL_RIDGE = 0.05
NEAREST, FARTHEST = 0.015, 100.0  # as shares of a typical distance
FILLING_RIDGE = 0.3
STRAY_VOTES = 0.02
IMPLIED_TRAITS = (Trait.HEAD, Trait.SWAY_LOUDNESS)  # by the level, with the decay or the sway
FOREST = 4  # its place among the scores


@dataclass(frozen=True, eq=False)
class Standardiser:
    centre: Floats
    spread: Floats

    @staticmethod
    def of(rows: Floats, weights: Floats) -> Standardiser:
        """Rows may hold NaN."""
        totals = np.maximum(weights @ np.isfinite(rows), 1e-12)
        centre = weights @ np.nan_to_num(rows) / totals
        spread = np.sqrt(weights @ np.nan_to_num(rows - centre) ** 2 / totals)
        # A feature that is constant but for rounding must not be blown up into noise.
        return Standardiser(centre, np.where(spread > 1e-5 * (1 + np.abs(centre)), spread, np.inf))

    def __call__(self, rows: Floats) -> Floats:
        return np.clip((rows - self.centre) / self.spread, -MOST_DEVIATIONS, MOST_DEVIATIONS)


@dataclass(frozen=True, eq=False)
class Inputs:
    """Turns features into the voters' columns: each channel's profile, then the descriptors."""

    features: Standardiser
    examples: Floats  # standardised training pings, from which gaps are filled
    columns: Standardiser

    def __call__(self, features: Features) -> tuple[Floats, Floats]:
        rows = _filled(self.features(features.rows), self.examples)
        profile, descriptors = _arranged(rows, features.kinds)
        return profile, self.columns(descriptors)


@dataclass(frozen=True, eq=False)
class Discriminant:
    slopes: Floats  # (columns, terrains)
    offsets: Floats

    def scores(self, rows: Floats) -> Floats:
        return rows @ self.slopes + self.offsets


@dataclass(frozen=True, eq=False)
class KernelRidge:
    stretch: Floats  # of each column
    examples: Floats
    coefficients: Floats  # (examples, terrains)

    def scores(self, rows: Floats) -> Floats:
        return np.exp(-_distances(rows * self.stretch, self.examples)) @ self.coefficients


@dataclass(frozen=True, eq=False)
class Neighbours:
    """A terrain may have several faces, such as wet and dry, and its nearest example speaks for each."""

    stretch: Floats
    examples: Floats
    members: Bools  # (terrains, examples)

    def scores(self, rows: Floats) -> Floats:
        distances = _distances(rows * self.stretch, self.examples)
        nearest = [distances[:, own].min(axis=1, initial=FARTHEST) for own in self.members]
        return -np.log(np.column_stack(nearest) + NEAREST)


@dataclass(frozen=True, eq=False)
class Voters:
    shown: Bools  # (terrains,) which of them training held
    inputs: Inputs
    profile: Discriminant
    descriptors: Discriminant
    range_free: Discriminant  # these two see only what stays the same when an echo comes earlier or later
    kernel: KernelRidge
    forest: Forest
    portraits: Portraits | None = None  # models of format 1 have neither
    neighbours: Neighbours | None = None

    def scores(self, features: Features) -> Floats:
        """(footprints, voters, terrains): the mean over pings, so that their number says nothing."""
        profile, descriptors = self.inputs(features)
        range_free = _range_free(features)
        per_ping = [
            self.profile.scores(profile),
            self.descriptors.scores(descriptors),
            self.range_free.scores(descriptors[:, range_free]),
            self.kernel.scores(descriptors[:, range_free]),
            self.forest.votes(descriptors, len(self.shown)),
        ]
        if self.portraits and self.neighbours:
            per_ping.append(self.portraits.scores(descriptors[:, _portrayed(features)]))
            per_ping.append(self.neighbours.scores(descriptors))
        scores = features.average(np.stack(per_ping, axis=1))
        scores[:, FOREST] = np.log(scores[:, FOREST] + STRAY_VOTES)
        return np.where(self.shown, scores, np.nan)


def train_voters(features: Features, terrain: Ints, terrains: int, samples: int, seed: int) -> Voters:
    """`terrain` is each footprint's, and `samples` how many independent ones they are worth.

    Every footprint counts the same, and so does every terrain.
    """
    features = features.thinned(int(np.clip(PINGS_WANTED // len(terrain), 2, MOST_PINGS)))
    weights = 1 / features.counts[features.footprint]
    members = np.eye(terrains)[terrain[features.footprint]]
    examples, neighbours = (
        _spread_examples(features, terrain, most) for most in (MOST_EXAMPLES, PINGS_WANTED)
    )

    standardiser = Standardiser.of(features.rows, weights)
    rows = standardiser(features.rows)
    known = np.nan_to_num(rows[examples]).astype(np.float32)
    profile, descriptors = _arranged(_filled(rows, known), features.kinds)
    inputs = Inputs(standardiser, known, Standardiser.of(descriptors, weights))
    descriptors = inputs.columns(descriptors)

    shown = np.bincount(terrain, minlength=terrains) > 0
    relevance = terrain_means(descriptors, members, weights)[shown].var(axis=0) + LEAST_RELEVANCE
    range_free = _range_free(features)
    free, free_relevance = descriptors[:, range_free], relevance[range_free]
    example_weights = 1 / np.bincount(features.footprint[examples])[features.footprint[examples]]
    return Voters(
        shown=shown,
        inputs=inputs,
        profile=_discriminant(profile, members, weights, samples, np.ones(profile.shape[1])),
        descriptors=_discriminant(descriptors, members, weights, samples, relevance),
        range_free=_discriminant(free, members, weights, samples, free_relevance),
        kernel=_kernel_ridge(free[examples], members[examples], example_weights, free_relevance),
        forest=grow_forest(descriptors, features.counts, terrain, seed),
        portraits=Portraits.of(descriptors[:, _portrayed(features)], members, weights, samples),
        neighbours=Neighbours(*_stretched(descriptors[neighbours], relevance), members[neighbours].T > 0),
    )


def _spread_examples(features: Features, terrain: Ints, most: int) -> Ints:
    """Rows that stand for the training set: every footprint's first ping before any second, and so on."""
    members = np.eye(terrain.max() + 1)[terrain]
    rank_in_terrain = (members.cumsum(axis=0) * members).sum(axis=1)
    order = np.lexsort((rank_in_terrain[features.footprint], features.places))
    return np.sort(order[:most])


def _filled(rows: Floats, examples: Floats) -> Floats:
    """Gaps are predicted from the rest of the row, by ridge regression on the examples."""
    gaps = np.isnan(rows)
    rows, incomplete = rows.copy(), gaps.any(axis=1)
    while incomplete.any():
        missing = gaps[incomplete.argmax()]
        alike = (gaps == missing).all(axis=1)
        known = examples[:, ~missing]
        products = known @ known.T + np.float32(FILLING_RIDGE * len(known)) * np.eye(
            len(known), dtype=np.float32
        )
        shares = np.linalg.solve(products, known @ rows[np.ix_(alike, ~missing)].T)
        rows[np.ix_(alike, missing)] = shares.T @ examples[:, missing]
        incomplete &= ~alike
    return rows


def _arranged(rows: Floats, kinds: Ints) -> tuple[Floats, Floats]:
    """Descriptors become their mean over channels, and each channel's departure from it."""
    by_channel = rows.reshape(len(rows), -1, len(kinds))
    profile, descriptors = by_channel[:, :, kinds == Kind.PROFILE], by_channel[:, :, kinds != Kind.PROFILE]
    common = descriptors.mean(axis=1, keepdims=True)
    descriptors = np.concatenate([common, (descriptors - common)[:, :-1]], axis=1)
    return profile.reshape(len(rows), -1), descriptors.reshape(len(rows), -1)


def _range_free(features: Features) -> Bools:
    """Among the descriptors."""
    return np.tile(features.kinds[features.kinds != Kind.PROFILE] >= Kind.LEVEL, features.values.shape[1])


def _portrayed(features: Features) -> Bools:
    """Among the descriptors: traits' means over channels, and how channels differ in level and sway."""
    chosen = np.zeros((features.values.shape[1], np.count_nonzero(features.kinds != Kind.PROFILE)), bool)
    traits = chosen[:, -len(features.traits) :]
    traits[0] = [trait not in IMPLIED_TRAITS for trait in features.traits]
    traits[1:] = [trait in (Trait.LOUDNESS, Trait.LOG_LEVEL, Trait.SWAY) for trait in features.traits]
    return chosen.ravel()


def _discriminant(
    rows: Floats, members: Floats, weights: Floats, samples: int, relevance: Floats
) -> Discriminant:
    """Fisher's, with Ledoit and Wolf's shrinkage, which is stronger on columns of little relevance."""
    means = terrain_means(rows, members, weights)
    residuals, shares = rows - members @ means, weights / weights.sum()
    spread = np.sqrt(shares @ residuals**2 + 1e-3)
    residuals, means = residuals / spread, means / spread
    rooted = residuals * np.sqrt(shares)[:, None]
    products = rooted @ rooted.T if len(rooted) < rooted.shape[1] else rooted.T @ rooted  # the smaller serves
    squares, size = (products**2).sum(), max(np.trace(products) / len(spread), 1e-3)
    error = (shares @ (residuals**2).sum(axis=1) ** 2 - squares) / samples
    shrinkage = np.clip(error / max(squares - len(spread) * size**2, 1e-12), 1e-3, 1)
    ridge = shrinkage * size * relevance.mean() / relevance
    slopes = _solve_ridge(rooted * np.sqrt(1 - shrinkage), ridge, means.T)
    return Discriminant(slopes / spread[:, None], -(means * slopes.T).sum(axis=1) / 2)


def _solve_ridge(rows: Floats, ridge: Floats, targets: Floats) -> Floats:
    """Solves (rows' rows + diag(ridge)) x = targets, by Woodbury's identity if the rows are few."""
    if len(rows) >= len(ridge):
        return np.linalg.solve(rows.T @ rows + np.diag(ridge), targets)
    eased = rows / ridge
    return targets / ridge[:, None] - eased.T @ np.linalg.solve(
        eased @ rows.T + np.eye(len(rows)), eased @ targets
    )


def _kernel_ridge(rows: Floats, members: Floats, weights: Floats, relevance: Floats) -> KernelRidge:
    stretch, examples = _stretched(rows, relevance)
    sizes = weights @ members
    balanced = weights * sizes[sizes > 0].mean() / (members @ sizes)
    system = np.exp(-_distances(examples.astype(float), examples)) + np.diag(KERNEL_RIDGE / balanced)
    targets = members - (sizes > 0) / np.count_nonzero(sizes)
    return KernelRidge(stretch, examples, np.linalg.solve(system, targets))


def _stretched(rows: Floats, relevance: Floats) -> tuple[Floats, Floats]:
    """Each column's stretch, such that a typical distance is 1, and the rows after it."""
    stretch = np.sqrt(relevance / np.maximum(2 * relevance @ rows.var(axis=0), 1e-12))
    return stretch, (rows * stretch).astype(np.float32)


def _distances(rows: Floats, examples: Floats) -> Floats:
    examples = examples.astype(float)
    squares = (rows**2).sum(axis=1)[:, None] + (examples**2).sum(axis=1) - 2 * rows @ examples.T
    return np.sqrt(np.maximum(squares, 0))
