"""What a user should know of a selection fit, in plain sentences."""

import numpy as np

from ...settings import Settings
from .fit import Probit
from .rows import Rows
from .sampler import Run

MOST_NAMED = 5


def batch_warnings(probit: Probit) -> tuple[str, ...]:
    """Batches that are inseparable from a terrain."""
    present, column = probit.batch_counts > 0, probit.batch_column
    alone = present.sum(axis=1) == 1
    warnings = []
    if alone.all():
        warnings.append(
            f"Every batch in '{column}' holds one terrain, so batch and terrain are inseparable, and neither "
            "the inclusion probabilities nor the predictions say anything of terrain. Record several "
            "terrains in the same batch."
        )
    for place, terrain in enumerate(probit.terrains):
        names = [name for name, only in zip(probit.batches, alone & present[:, place], strict=True) if only]
        if not names:
            continue
        subject = f"Batch {_listed(names)} holds" if len(names) == 1 else f"Batches {_listed(names)} hold"
        lesson = "Those footprints teach the model nothing of terrain."
        if not (present[:, place] & ~alone).any():
            lesson = f"No batch compares '{terrain}' with another terrain, so the model cannot recognise it."
        warnings.append(
            f"{subject} only '{terrain}', so '{column}' is inseparable from terrain there. {lesson}"
        )
    return tuple(warnings)


def fit_notes(probit: Probit, rows: Rows, cases: int, run: Run, settings: Settings) -> tuple[str, ...]:
    notes = []
    if constant := [predictor.name for predictor in probit.predictors if not predictor.basis.size]:
        within = " within a batch" if probit.batch_column else ""
        notes.append(f"Left out, since the echoes never vary{within} there: {_listed(constant)}.")
    for channel, lacking in zip(rows.channels, np.isnan(rows.curves).all(axis=2).sum(axis=0), strict=True):
        if lacking:
            notes.append(
                f"'{channel}' is missing from {lacking} of the footprints, which count as average in it."
            )
    footprints = len(np.unique(rows.footprint))
    if footprints < len(rows.footprint):
        notes.append(
            "Each channel is taken as another instrument. So that a footprint counts once, it trains the "
            "coefficients through one instrument only. All of them are used to classify it."
        )
    if cases < footprints:
        notes.append(
            "The footprints of a group that holds one terrain are averaged, since they repeat one another. "
            f"That leaves {cases} independent cases from {footprints} footprints."
        )
    if probit.batch_column and len(probit.batches) == 1:
        notes.append(f"All the footprints have one '{probit.batch_column}', so there are no batch effects.")
    if settings.selection.algorithm == "auto" and len(run.acceptance.temperatures) > 1:
        notes.append(
            "Single chains settled on rival sets of predictors, so the evolutionary sampler was used."
        )
    if not run.convergence.converged and not run.convergence.stopped:
        notes.append("To extend the run, raise the selection's sweep limit and select again.")
    return tuple(notes)


def _listed(names: list[str]) -> str:
    rest = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return ", ".join(f"'{name}'" for name in names[:MOST_NAMED]) + rest
