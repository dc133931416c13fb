"""False flags, coverage and power of the default's 95% bands, on the physical simulator.

    python -m tests.benchmarks.bands [TRIALS [POINTS]]

Each trial draws its footprints from a large simulated population, whose own estimate is the truth.
"""

import sys
from dataclasses import replace
from functools import cache

import numpy as np

import engine
from engine.analysis.bands import posterior_bands
from engine.analysis.find_effects import Resampler, posterior_coefficients
from engine.analysis.summary import footprint_curves
from engine.analysis.terms import list_terms
from engine.models.mixed import sample
from engine.settings import Settings
from engine.signal.curves import Curves, FootprintTable
from engine.simulate.rigs import Rig
from engine.simulate.survey import simulate_curves
from engine.simulate.terrains import equal_terrains
from engine.threads import one_blas_thread
from tests.benchmarks.shared import DATA, print_table
from tests.reference.permutation import max_t_flags

FAMILIES = ("gaussian", "robust")
BATCH = 250
DESIGNS = ((20, 20), (8, 30), (5, 5))
PAIRS = (("grass", "rainforest"), ("grass", "sand"), ("rainforest", "sand"))


def settings_for(family, seed=1):
    return Settings().changed(seed=seed, model={"family": family}, inference={"resamples": 1000})


def as_curves(samples):
    """From one (footprints, channels, points) array for each terrain."""
    values = np.concatenate(samples)
    footprint, channel = np.indices(values.shape[:2]).reshape(2, -1)
    labels = tuple(f"terrain {place}" for place, own in enumerate(samples) for _ in own)
    return Curves(
        values=values.reshape(len(footprint), -1),
        footprint=footprint,
        channel=channel,
        ping=np.zeros_like(footprint),
        footprints=FootprintTable(tuple(map(str, range(len(values)))), labels, {}),
        channels=tuple(f"channel {place}" for place in range(values.shape[1])),
        observed=np.ones(values.shape[1:], bool),
        x=np.arange(values.shape[2], dtype=float),
        x_unit="",
    )


def term_of(resampler, kind):
    return next(term for term in resampler.terms if term.kind == kind)


class Study:
    def __init__(self, trials, points, population=4000):
        self.trials, self.points, self.size = trials, points, population
        self.population = cache(self._population)

    def _population(self, terrain, equal_channels=False):
        """By family: each footprint's curves, from ten pings."""
        parts = {family: [] for family in FAMILIES}
        for batch in range(self.size // BATCH):
            rig = Rig(equal_channels=equal_channels)
            curves = simulate_curves([terrain], BATCH, rig=rig, seed=5000 + batch, points=self.points)
            for family, own in parts.items():
                own.append(footprint_curves(curves, settings_for(family)).values.reshape(BATCH, 2, -1))
        return {family: np.concatenate(own) for family, own in parts.items()}

    def _draws(self, sizes):
        random = np.random.default_rng(sizes)
        for trial in range(self.trials):
            yield trial, [random.integers(self.size, size=size) for size in sizes]

    def false_flags(self, family, terrain, sizes):
        """How often equal terrains, and equal channels, are flagged anywhere."""
        population, flags = self.population(terrain, True)[family], []
        for trial, picks in self._draws(sizes):
            resampler = Resampler(as_curves([population[own] for own in picks]), settings_for(family, trial))
            bands = (resampler.bands(term_of(resampler, kind))[0] for kind in ("contrast", "channel"))
            flags.append([band.flagged.any() for band in bands])
        return np.mean(flags, axis=0)

    def coverage_and_power(self, family, pair, sizes):
        """How often the band holds the whole true contrast, how often it flags, and how much it flags."""
        populations = [self.population(terrain)[family] for terrain in pair]
        everything = Resampler(as_curves(populations), settings_for(family))
        truth, results = everything.estimate(term_of(everything, "contrast")), []
        for trial, picks in self._draws(sizes):
            samples = [population[own] for population, own in zip(populations, picks, strict=True)]
            resampler = Resampler(as_curves(samples), settings_for(family, trial))
            bands = resampler.bands(term_of(resampler, "contrast"))[0]
            covered = np.all((bands.lower <= truth) & (truth <= bands.upper))
            results.append((covered, bands.flagged.any(), bands.flagged.mean()))
        return np.mean(results, axis=0)

    def permutation_power(self, pair, sizes):
        means = [self.population(terrain)["gaussian"].mean(axis=1) for terrain in pair]
        random, results = np.random.default_rng(0), []
        for _, picks in self._draws(sizes):
            flagged = max_t_flags(means[0][picks[0]], means[1][picks[1]], random)
            results.append((flagged.any(), flagged.mean()))
        return np.mean(results, axis=0)


def published_false_flags(trials, points):
    """The same question of the published Gaussian model, which needs a fit for each trial."""
    settings = Settings().changed(threads=1, model={"preset": "published"})
    flags = []
    for seed in range(trials):
        curves = simulate_curves(
            equal_terrains(count=2), rig=Rig(equal_channels=True), seed=seed, points=points
        )
        fit, terms = sample(curves, settings), list_terms(curves, ())
        wanted = (next(term for term in terms if term.kind == kind) for kind in ("contrast", "channel"))
        draws = (fit.basis.curves(posterior_coefficients(fit, term)) for term in wanted)
        flags.append([posterior_bands(own, 0.95).flagged.any() for own in draws])
    return np.mean(flags, axis=0)


def shuffled_false_flags(name, family, trials):
    """Real curves, with the labels shuffled among their footprints or groups."""
    curves = footprint_curves(engine.read(DATA / "sets" / f"{name}.npz").curves, settings_for(family))
    footprints, random, flags = curves.footprints, np.random.default_rng(0), []
    _, firsts, unit = np.unique(footprints.columns.get("group", footprints.names), True, True)
    for trial in range(trials):
        labels = tuple(random.permutation(np.array(footprints.labels)[firsts])[unit].tolist())
        shuffled = replace(curves, footprints=replace(footprints, labels=labels))
        resampler = Resampler(shuffled, settings_for(family, trial))
        flags.append(resampler.bands(term_of(resampler, "contrast"))[0].flagged.any())
    return np.mean(flags)


def percent(shares):
    return [f"{share:.1%}" for share in shares]


def main(trials=1000, points=256):
    study = Study(trials, points)
    header = ("terrain", "footprints", "Gaussian: terrains", "channels", "robust: terrains", "channels")
    print(f"False flags in {trials} trials\n")
    print_table(
        header,
        (
            (
                terrain,
                f"{a} and {b}",
                *(
                    cell
                    for family in FAMILIES
                    for cell in percent(study.false_flags(family, terrain, (a, b)))
                ),
            )
            for terrain in ("grass", "rainforest")
            for a, b in DESIGNS
        ),
    )
    print("\nCoverage, power, and the share of the echo flagged\n")
    measures = ("covers", "finds", "share")
    print_table(
        (
            "contrast",
            "footprints",
            *(f"{family} {name}" for family in FAMILIES for name in measures),
            "max-t finds",
            "share",
        ),
        (
            (
                " - ".join(pair),
                f"{a} and {b}",
                *(
                    cell
                    for family in FAMILIES
                    for cell in percent(study.coverage_and_power(family, pair, (a, b)))
                ),
                *percent(study.permutation_power(pair, (a, b))),
            )
            for a, b in DESIGNS
            for pair in PAIRS
        ),
    )
    terrains, channels = percent(published_false_flags(trials // 10, points))
    print(f"\nPublished, {trials // 10} trials: equal terrains {terrains}, equal channels {channels}")
    if not DATA.is_dir():
        print("\nThe public data sets are absent, so real curves were not tried.")
        return
    print(f"\nFalse flags on real curves with shuffled labels, {trials // 2} trials\n")
    print_table(
        ("data", *FAMILIES),
        (
            (name, *percent(shuffled_false_flags(name, family, trials // 2) for family in FAMILIES))
            for name in ("dti", "radar_materials")
        ),
    )


if __name__ == "__main__":
    with one_blas_thread():
        main(*map(int, sys.argv[1:]))
