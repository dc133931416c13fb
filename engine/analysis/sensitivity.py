"""Do the conclusions survive another grid, wavelet, depth or prior?"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats
from ..models.wavelets import choose_basis
from ..settings import Settings
from ..table import Cell, Table
from .bands import Bands, stretches
from .effects import Effects, extent_cells, extent_header, gbpv_text
from .terms import ALL_CHANNELS, Kind

FEWEST_POINTS, MOST_POINTS = 16, 16384
SHALLOW_LEVELS, DEEP_LEVELS = 5, 9
PRIOR_FACTOR = 10
WEAKEST_PRIOR, STRONGEST_PRIOR = 0.01, 100


@dataclass(frozen=True)
class Variant:
    """One change to the analysis."""

    name: str
    settings: Settings
    points: int


@dataclass(frozen=True, eq=False)
class Finding:
    """One effect, over all channels, under one variant."""

    kind: Kind
    x: Floats
    bands: Bands
    posterior_mean: Floats
    tested: bool
    gbpv: str

    def flagged_at(self, x: Floats) -> Bools:
        return np.interp(x, self.x, self.bands.flagged) >= 0.5


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    converged: bool
    findings: dict[str, Finding]  # by the effect's label


@dataclass(frozen=True, eq=False)
class Sensitivity:
    cases: tuple[Case, ...]  # the first is the analysis as it was set
    x_unit: str
    metres_per_x: float | None
    resampled: bool

    @property
    def effects(self) -> tuple[str, ...]:
        """Differences first."""
        findings = self.cases[0].findings
        return tuple(sorted(findings, key=lambda name: findings[name].kind == "mean"))

    @property
    def differences(self) -> tuple[str, ...]:
        return tuple(name for name in self.effects if self.cases[0].findings[name].kind != "mean")

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(f"The run '{case.name}' did not converge." for case in self.cases if not case.converged)

    @property
    def summary(self) -> str:
        found = {
            name: {case.findings[name].bands.flagged.any() for case in self.cases}
            for name in self.differences
        }
        if unsteady := [name for name, verdicts in found.items() if len(verdicts) > 1]:
            return f"Whether a difference is found depends on the settings for: {'; '.join(unsteady)}."
        shares = [self.disagreement(name, case).mean() for name in self.differences for case in self.cases]
        return (
            "Every run finds the same differences. Their flagged regions disagree along at most "
            f"{max(shares, default=0):.1%} of the echo."
        )

    def disagreement(self, effect: str, case: Case) -> Bools:
        """On the first case's grid: where one of the two flags the effect, and the other does not."""
        original = self.cases[0].findings[effect]
        return original.bands.flagged != case.findings[effect].flagged_at(original.x)

    def shift(self, effect: str, case: Case) -> float:
        """How far the posterior mean moved: its root mean square, as a share of the original's."""
        original, other = self.cases[0].findings[effect], case.findings[effect]
        moved = np.interp(original.x, other.x, other.posterior_mean) - original.posterior_mean
        return float(np.linalg.norm(moved) / max(float(np.linalg.norm(original.posterior_mean)), 1e-300))

    def summary_table(self, effects: tuple[str, ...]) -> Table:
        rows: list[tuple[Cell, ...]] = []
        for effect in effects:
            for case in self.cases:
                finding, moved = case.findings[effect], f"{self.shift(effect, case):.1%}"
                shares = (finding.bands.flagged.mean(), self.disagreement(effect, case).mean())
                tests = (finding.gbpv, *(f"{share:.1%}" for share in shares))
                rows.append((effect, case.name, *(("",) * 3 if finding.kind == "mean" else tests), moved))
        return Table(("effect", "run", "GBPV", "flagged", "disagrees", "posterior mean moves"), tuple(rows))

    def disagreement_table(self, effects: tuple[str, ...]) -> Table:
        rows: list[tuple[Cell, ...]] = []
        for effect in effects:
            original = self.cases[0].findings[effect]
            for case in self.cases[1:] if original.kind != "mean" else ():
                differs, flagged = self.disagreement(effect, case), original.bands.flagged
                for change, where in (("lost", differs & flagged), ("gained", differs & ~flagged)):
                    ends = (original.x[part][[0, -1]].tolist() for part in stretches(where))
                    rows += [
                        (effect, case.name, change, *extent_cells(a, b, self.metres_per_x)) for a, b in ends
                    ]
        return Table(("effect", "run", "flag", *extent_header(self.x_unit, self.metres_per_x)), tuple(rows))


def list_variants(settings: Settings, points: int, *, can_refine: bool) -> tuple[Variant, ...]:
    """The analysis as it is set, and then one change at a time. Only recordings can give a finer grid."""
    model = settings.model
    variants = [Variant("as set", settings, points)]
    for grid in (-(-points // 2), *([2 * points] if can_refine else [])):
        if FEWEST_POINTS <= grid <= MOST_POINTS:
            variants.append(Variant(f"{grid} grid points", settings, grid))

    def add(name: str, **change: object) -> None:
        variants.append(Variant(name, settings.changed(model=change), points))

    wavelet = "db4" if model.wavelet == "db10" else "db10"
    add(f"{wavelet} wavelet", wavelet=wavelet)
    used = choose_basis(points, settings).levels
    deepest = choose_basis(points, settings.changed(model={"levels": DEEP_LEVELS})).levels
    levels = SHALLOW_LEVELS if used > SHALLOW_LEVELS else deepest if deepest > used else max(used - 2, 1)
    if levels != used:
        add(f"{levels} levels", levels=levels)
    if (weaker := max(model.prior_strength / PRIOR_FACTOR, WEAKEST_PRIOR)) < model.prior_strength:
        add(f"prior strength {weaker:g}", prior_strength=weaker)
    if (stronger := min(model.prior_strength * PRIOR_FACTOR, STRONGEST_PRIOR)) > model.prior_strength:
        add(f"prior strength {stronger:g}", prior_strength=stronger)
    return tuple(variants)


def case_of(name: str, effects: Effects, converged: bool) -> Case:
    findings = {
        effect.label: Finding(
            effect.kind, effect.x, effect.bands, effect.posterior_mean, effect.tested, gbpv_text(effect)
        )
        for effect in effects.effects
        if effect.channel == ALL_CHANNELS
    }
    return Case(name, converged, findings)
