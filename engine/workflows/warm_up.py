"""Compiles every kernel ahead of need, by doing each job briefly on a tiny simulated survey."""

from ..settings import Settings
from ..simulate.survey import simulate_survey
from .classify import classify
from .effects import effects
from .fit import fit
from .prepare import prepare
from .select import select

BRIEF = Settings().changed(
    threads=1, echoes={"points": 64}, sampling={"sweep_limit": 100}, selection={"sweep_limit": 10}
)


def warm_up() -> None:
    """In the order that a new user needs them."""
    survey = simulate_survey(("grass", "sand"), footprints=6, pings=3)
    prepared = prepare(survey, BRIEF)
    for family in ("gaussian", "robust"):
        model = fit(prepared, BRIEF.changed(model={"family": family}))
        effects(model)
        list(classify(model, survey, threads=1))
    select(prepared, BRIEF)
