"""From prepared echoes to a model that is ready to export."""

from collections.abc import Callable

from ..analysis.classify.train import train_classifier
from ..analysis.confounding import check_confounding
from ..analysis.summary import summarise_echoes
from ..fitted import Model
from ..models.mixed import SamplerState, sample
from ..progress import Monitor
from ..settings import Settings
from ..version import versions
from .prepare import Prepared
from .training import learning_from, summarise_data


def fit(
    prepared: Prepared,
    settings: Settings,
    monitor: Monitor | None = None,
    resume: SamplerState | None = None,
    keep: Callable[[SamplerState], None] | None = None,
) -> Model:
    """`keep` is handed the sampler's state now and then; `resume` carries on from one."""
    monitor = monitor or Monitor()
    with learning_from(prepared) as curves:
        confounding = check_confounding(curves.footprints, settings)
        mixed = sample(curves, settings, monitor, resume, keep)
        classifier, validation = train_classifier(curves, settings, monitor)
        echoes = summarise_echoes(curves, settings)
    return Model(
        settings=settings,
        recipe=prepared.recipe,
        data=summarise_data(prepared, curves),
        fit=mixed,
        echoes=echoes,
        confounding=confounding,
        validation=validation,
        versions=versions(),
        classifier=classifier,
    )
