"""The steps that every fit starts with."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError
from ..fitted import DataSummary
from ..readers.account import naming
from ..readers.survey import Skipped
from ..signal.curves import Curves
from ..threads import one_blas_thread
from .prepare import Prepared


@contextmanager
def learning_from(prepared: Prepared) -> Iterator[Curves]:
    """Yields the labelled curves. The models know no files, so their refusals get the survey's name here."""
    curves = labelled_curves(prepared)
    with naming(str(prepared.survey.source)), one_blas_thread():
        yield curves


def labelled_curves(prepared: Prepared) -> Curves:
    """The footprints that can train a model."""
    footprints = prepared.curves.footprints
    if len(footprints.terrains) < 2:
        found = f"only the terrain '{footprints.terrains[0]}'" if footprints.terrains else "no labels"
        raise InputError(
            f"{prepared.survey.source}: a fit needs two terrains or more, and this has {found}. Put the "
            "recordings in a folder for each terrain, or give a field sheet with a 'label' column."
        )
    return prepared.curves.take_footprints(footprints.terrain_index >= 0)


def summarise_data(prepared: Prepared, curves: Curves) -> DataSummary:
    everything = prepared.curves.footprints
    unlabelled = [
        Skipped(name, "it has no label", failed=False)
        for name, label in zip(everything.names, everything.labels, strict=True)
        if not label
    ]
    source = prepared.survey.source
    return DataSummary(
        source=Path(source).absolute().name,
        footprints=curves.footprints,
        echoes=len(curves.values),
        channels=curves.channels,
        x=curves.x,
        x_unit=curves.x_unit,
        observed=curves.observed,
        skipped=(*prepared.skipped, *unlabelled),
        notes=prepared.notes,
    )
