"""Weights that turn several voters' held-out scores into honest probabilities."""

import numpy as np

from ...arrays import Floats, Ints
from .priors import to_probabilities

PULL_TOGETHER = 2.0  # towards equal weights, which few footprints cannot improve on
PULL_TO_ZERO = 0.02
NEWTON_STEPS = 40


def weigh_voters(scores: Floats, truth: Ints, log_priors: Floats, worth: Floats) -> Floats:
    """The weights, none negative, under which the held-out labels are most probable.

    `scores` is (footprints, voters, terrains), NaN for a terrain that the voters had not been shown.
    `worth` is what each footprint counts for. With no evidence the weights are 0, and the priors stand.
    """
    shown = np.isfinite(scores[:, 0])
    usable = shown[np.arange(len(truth)), truth] & (shown.sum(axis=1) > 1)
    if not usable.any():
        return np.zeros(scores.shape[1])
    scores, truth, shown, worth = scores[usable], truth[usable], shown[usable], worth[usable]
    centred = np.nan_to_num(scores - np.nanmean(scores, axis=2, keepdims=True))
    spread = np.sqrt((centred**2).mean(axis=(0, 2)))
    heard = spread > 0
    weights = np.zeros(len(spread))
    if heard.any():
        offsets = np.where(shown, log_priors, -1e3)
        standard = centred[:, heard] / spread[heard, None]
        weights[heard] = _maximise(standard, offsets, np.eye(len(log_priors))[truth], worth) / spread[heard]
    return weights


def _maximise(scores: Floats, offsets: Floats, targets: Floats, worth: Floats) -> Floats:
    """Newton's method on the weights that are free to move, halving steps that overshoot."""
    voters = scores.shape[1]
    penalty = PULL_TOGETHER * (np.eye(voters) - 1 / voters) + PULL_TO_ZERO

    def judge(weights: Floats) -> tuple[float, Floats]:
        probabilities = to_probabilities(offsets + weights @ scores)
        surprise = -worth @ (targets * np.log(probabilities + 1e-300)).sum(axis=1)
        return surprise + weights @ penalty @ weights / 2, probabilities

    weights = np.zeros(voters)
    loss, probabilities = judge(weights)
    for _ in range(NEWTON_STEPS):
        slope = np.einsum("f,fvt,ft->v", worth, scores, probabilities - targets) + penalty @ weights
        free = (weights > 0) | (slope < 0)
        deviations = scores - scores @ probabilities[:, :, None]
        curvature = np.einsum(
            "fvt,fwt->vw", deviations * (worth[:, None] * probabilities)[:, None], deviations
        )
        step = np.zeros(voters)
        step[free] = np.linalg.solve((curvature + penalty)[np.ix_(free, free)], -slope[free])
        for length in 0.5 ** np.arange(20):
            trial = np.maximum(weights + length * step, 0)
            trial_loss, trial_probabilities = judge(trial)
            if trial_loss < loss - 1e-9:
                weights, loss, probabilities = trial, trial_loss, trial_probabilities
                break
        else:
            break
    return weights
