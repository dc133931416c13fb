"""Models, channels, stretches of the echo and settings, side by side."""

from collections.abc import Sequence

import numpy as np

from ..analysis.discrimination import Discrimination, Trial
from ..analysis.model_choice import CLEAR_IN_ERRORS, ModelChoice
from ..analysis.sensitivity import Case, Sensitivity
from ..arrays import Floats
from .echo_axis import EchoAxis, columns_for, shaded, shared_range
from .effect_figures import DIFFERENCE_COLOUR
from .figure import Band, Figure, Line, Mark, Panel, Points, Rule

DISAGREEMENT_COLOUR = "#d55e00"
ACCURACY, PERCENT = "Balanced accuracy (%)", (0.0, 104.0)


def model_choice_figure(choice: ModelChoice) -> Figure:
    order = np.argsort(-choice.lppl)
    gaps, errors = np.array([choice.difference(place, choice.best) for place in order]).T
    reach = CLEAR_IN_ERRORS * np.nan_to_num(errors, posinf=0)
    marks = (
        Rule(0),
        Points(
            np.arange(len(order), dtype=float), gaps, "", DIFFERENCE_COLOUR, gaps - reach, gaps + reach, 9
        ),
    )
    panel = Panel(
        marks,
        y_label="LPPL against the best",
        x_ticks=tuple(choice.models[place] for place in order),
        x_range=(-0.5, len(order) - 0.5),
    )
    caption = f"Higher is better, and the bars are two standard errors. Holding out {choice.held_out}."
    return Figure("Which model predicts new footprints best?", (panel,), caption)


def stretches_figure(parts: Discrimination) -> Figure:
    middles = np.array([(trial.start + trial.stop) / 2 for trial in parts.stretches])
    points = _accuracies(middles, parts.stretches, "One stretch alone")
    ends = np.array([parts.whole.start, parts.whole.stop])
    whole = np.full(2, 100 * parts.whole.balanced_accuracy.value)
    marks: list[Mark] = [
        Rule(100 * parts.chance, name="Chance"),
        Line(ends, whole, "Whole echo", width=1),
        Line(middles, points.y, colour=DIFFERENCE_COLOUR, opacity=0.5),
        points,
    ]
    panel = EchoAxis(parts.x_unit, parts.metres_per_x).panel(marks, "", ACCURACY, PERCENT)
    caption = "Held-out accuracy of a classifier that sees only that stretch, with 95% intervals."
    return Figure("Which parts of the echo tell terrains apart?", (panel,), caption)


def channels_figure(parts: Discrimination) -> Figure:
    trials = (*parts.channels, parts.whole)
    marks = (
        Rule(100 * parts.chance, name="Chance"),
        _accuracies(np.arange(len(trials), dtype=float), trials, ""),
    )
    panel = Panel(
        marks,
        y_label=ACCURACY,
        x_ticks=tuple(trial.name for trial in trials),
        x_range=(-0.5, len(trials) - 0.5),
        y_range=PERCENT,
    )
    caption = "Held-out accuracy from each channel alone and from all together, with 95% intervals."
    return Figure("Is another channel worth it?", (panel,), caption)


def sensitivity_figure(sensitivity: Sensitivity, effect: str) -> Figure:
    findings = [case.findings[effect] for case in sensitivity.cases]
    limits = [limit for one in findings if one.tested for limit in (one.bands.lower, one.bands.upper)]
    y_range = shared_range(*limits, *(one.posterior_mean for one in findings))
    axis = EchoAxis(sensitivity.x_unit, None)
    y_label = axis.quantity if findings[0].kind == "mean" else "Difference"
    panels = tuple(
        axis.panel(_case_marks(sensitivity, effect, case), case.name, y_label, y_range)
        for case in sensitivity.cases
    )
    caption = "Each run changes one setting."
    if sensitivity.resampled:
        caption += " Resampled bands use no prior, so the posterior mean can move while the flags stay put."
    return Figure(f"{effect}, under other settings", panels, caption, columns_for(len(panels)))


def _case_marks(sensitivity: Sensitivity, effect: str, case: Case) -> list[Mark]:
    finding, original = case.findings[effect], sensitivity.cases[0].findings[effect]
    x, bands = finding.x, finding.bands
    marks: list[Mark] = []
    if finding.kind != "mean":
        differs = sensitivity.disagreement(effect, case)
        marks += [
            shaded(x, bands.flagged, "Flagged"),
            shaded(original.x, differs, f"Disagrees with '{sensitivity.cases[0].name}'", DISAGREEMENT_COLOUR),
            Rule(0),
        ]
    if finding.tested:
        marks.append(Band(x, bands.lower, bands.upper, "Simultaneous band", DIFFERENCE_COLOUR))
    return [*marks, Line(x, finding.posterior_mean, "Posterior mean", DIFFERENCE_COLOUR)]


def _accuracies(x: Floats, trials: Sequence[Trial], name: str) -> Points:
    shares = [trial.balanced_accuracy for trial in trials]
    value, lower, upper = (
        100 * np.array([(share.value, share.lower, share.upper) for share in shares]).reshape(-1, 3).T
    )
    return Points(x, value, name, DIFFERENCE_COLOUR, lower, upper, 9)
