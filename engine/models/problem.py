"""Curves made ready for a sampler, and its draws turned back into a fit."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats
from ..errors import InputError
from ..settings import Settings
from ..signal.curves import Curves
from .design import Design, build_design
from .diagnostics import Convergence
from .estimates import Estimates, find_estimates
from .lanes import from_blocks
from .layout import Layout, build_layout
from .mixed_fit import MixedFit
from .priors import Priors, choose_priors
from .wavelets import Basis, choose_basis

# Coefficients are blurred by these shares of their own size and of the survey's. Constant coefficients and
# identical pings then have a variance that float32 can resolve, and no other result moves.
OWN_BLUR, SURVEY_BLUR = 1e-4, 1e-6
SMALLEST_SIZE, LARGEST_SIZE = 1e-11, 1e14  # variances must fit in float32


@dataclass(frozen=True, eq=False)
class Problem:
    settings: Settings
    design: Design
    basis: Basis
    layout: Layout
    observed: Bools
    x: Floats
    values: Floats  # (echoes, coefficients), each coefficient in a unit of its own
    unit: Floats  # (coefficients,)
    estimates: Estimates
    priors: Priors

    def posterior(self, draws: dict[str, Floats]) -> dict[str, Floats]:
        """From a sampler's (chain, draw, block, row, lane) arrays to the data's units."""
        posterior = {
            "effects": self._rows(draws["parameters"], 0, self.layout.effects, np.positive, self.unit)
        }
        for name, slots in self.layout.slots.items():
            first, last = self.layout.effects + slots[[0, -1]]
            variances = self._rows(draws["parameters"], first, last + 1, np.exp, self.unit**2)
            posterior[f"{name}_variance"] = variances if self._by_terrain(name) else variances[:, :, 0]
        if "levels" in draws:
            shared = draws["levels"][:, :, 0, :, : self.basis.levels + 1].astype(float)
            posterior["inclusion_rate"] = 0.5 + 0.5 * np.tanh(shared[:, :, ::2] / 2)
            posterior["slab_variance"] = np.exp(shared[:, :, 1::2]) * self.unit.max() ** 2
        return posterior

    def fit(self, posterior: dict[str, Floats], convergence: Convergence) -> MixedFit:
        axes = {
            "effects": ("effect", "coefficient"),
            "inclusion_rate": ("effect", "level"),
            "slab_variance": ("effect", "level"),
        }
        dimensions = {
            name: axes.get(name, ("terrain", "coefficient")[4 - draws.ndim :])
            for name, draws in posterior.items()
        }
        labels = {"effect": self.design.effects, "terrain": self.design.terrains}
        used = {axis for names in dimensions.values() for axis in names}
        return MixedFit(
            self.settings.model.family,
            self.settings.model.preset,
            self.design,
            self.basis,
            self.observed,
            posterior,
            dimensions,
            {axis: names for axis, names in labels.items() if axis in used},
            convergence,
            self.layout.notes,
        )

    def _rows(self, blocks: Floats, first: int, stop: int, convert: np.ufunc, unit: Floats) -> Floats:
        rows = np.empty((*blocks.shape[:2], stop - first, self.basis.size), np.float32)
        for chain, draws in zip(rows, blocks, strict=True):
            convert(from_blocks(draws[:, :, first:stop], self.basis.size), out=chain)
            chain *= unit.astype(np.float32)
        return rows

    def _by_terrain(self, component: str) -> bool:
        return self.settings.model.preset == "default" and component != "group"


def pose(
    curves: Curves, settings: Settings, strict: bool = True, coefficients: Floats | None = None
) -> Problem:
    """`coefficients` are the curves' own, if they are at hand, and are overwritten."""
    design = build_design(curves, settings, strict)
    layout = build_layout(curves, design, settings)
    basis = choose_basis(len(curves.x), settings)
    values, unit = _standardised(basis.transform(curves) if coefficients is None else coefficients)
    estimates = find_estimates(layout, values, settings.model.family)
    priors = choose_priors(layout, estimates, basis, unit / unit.max(), settings)
    return Problem(
        settings, design, basis, layout, curves.observed, curves.x, values, unit, estimates, priors
    )


def _standardised(values: Floats) -> tuple[Floats, Floats]:
    """Scale each coefficient to a root mean square of about 1, in place."""
    own = np.sqrt(np.einsum("ij,ij->j", values, values, dtype=float) / len(values))
    survey = np.sqrt(np.mean(own**2))
    if survey == 0:
        raise InputError("Every echo is zero throughout, so there is nothing to fit.")
    if not SMALLEST_SIZE < survey < LARGEST_SIZE:
        raise InputError(
            f"The echoes' typical size is {survey:.0e}. Change their units so that it lies between "
            f"{SMALLEST_SIZE:.0e} and {LARGEST_SIZE:.0e}."
        )
    unit = own + SURVEY_BLUR * survey
    blur = np.random.default_rng(0).random(values.shape, np.float32)
    blur -= 0.5
    blur *= (np.sqrt(12) * (OWN_BLUR * own + SURVEY_BLUR * survey)).astype(np.float32)
    values += blur
    values /= unit.astype(np.float32)
    return values, unit
