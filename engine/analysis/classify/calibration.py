"""Weights that turn several voters' held-out scores into honest probabilities."""

import numpy as np

from ...arrays import Floats, Ints
from .priors import to_probabilities

PULL_TOGETHER = 2.0  # towards the voters' standings, which few footprints cannot improve on
PULL_TO_ZERO = 0.02
BENEFIT_OF_DOUBT = 0.3  # in standard errors: a short run of bad luck silences no voter
NEWTON_STEPS = 40
# The prior on the panel's strength, the spread of its log odds: even odds that it knows nothing.
STRENGTHS = np.append(0, np.geomspace(0.3, 10, 30))
LOG_STRENGTH_PRIOR = np.log(np.append(30, np.ones(30)))


def weigh_voters(scores: Floats, truth: Ints, log_priors: Floats, worth: Floats, trust: Floats) -> Floats:
    """A weight for each voter, none negative. With no sign of skill they are near 0, and the priors stand.

    `scores` is (footprints, voters, terrains), NaN for a terrain that the voters had not been shown.
    `worth` is what each footprint counts for, and `trust` each voter before any score is seen.
    """
    shown = np.isfinite(scores[:, 0])
    usable = shown[np.arange(len(truth)), truth] & (shown.sum(axis=1) > 1)
    weights = np.zeros(scores.shape[1])
    if not usable.any():
        return weights
    centred = np.nan_to_num(scores[usable] - np.nanmean(scores[usable], axis=2, keepdims=True))
    spread = np.sqrt((centred**2).mean(axis=(0, 2)))
    if (heard := spread > 1e-9).any():
        standard, worth = centred[:, heard] / spread[heard, None], worth[usable]
        offsets, targets = np.where(shown[usable], log_priors, -1e3), np.eye(len(log_priors))[truth[usable]]
        standing = _standing(standard, offsets, targets, worth, trust[heard])
        mix = standing * best_mix(standard * standing[:, None], offsets, targets, worth)
        mix += BENEFIT_OF_DOUBT / len(mix) / np.sqrt(worth.sum())
        weights[heard] = mix / spread[heard] * _mean_scale(mix @ standard, offsets, targets, worth)
    return weights


def _standing(scores: Floats, offsets: Floats, targets: Floats, worth: Floats, trust: Floats) -> Floats:
    """How well each voter does alone, about 1. Differences count against the size that chance gives them."""
    evidence = STRENGTHS[::2, None, None, None] * scores.swapaxes(0, 1)
    fits = _log_likelihood(to_probabilities(offsets + evidence), targets, worth).max(axis=0)
    standing = trust * np.exp((fits - fits.max()) / np.sqrt(worth.sum()))
    return standing / np.sqrt((standing**2).mean())


def best_mix(scores: Floats, offsets: Floats, targets: Floats, worth: Floats) -> Floats:
    """The penalised likelihood's maximum, by Newton's method on the weights that are free to move."""
    voters = scores.shape[1]
    penalty = PULL_TOGETHER * (np.eye(voters) - 1 / voters) + PULL_TO_ZERO

    def judge(weights: Floats) -> tuple[float, Floats]:
        probabilities = to_probabilities(offsets + weights @ scores)
        fit = _log_likelihood(probabilities, targets, worth)
        return float(weights @ penalty @ weights / 2 - fit), probabilities

    weights: Floats = np.zeros(voters)
    loss, probabilities = judge(weights)
    for _ in range(NEWTON_STEPS):
        slope = np.einsum("f,fvt,ft->v", worth, scores, probabilities - targets) + penalty @ weights
        free = (weights > 0) | (slope < 0)
        deviations = scores - scores @ probabilities[:, :, None]
        curvature = np.einsum("fvt,fwt,ft->vw", deviations, deviations, worth[:, None] * probabilities)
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


def _mean_scale(evidence: Floats, offsets: Floats, targets: Floats, worth: Floats) -> float:
    """The posterior mean, since the best scale is too bold after a lucky run and 0 after an unlucky one."""
    scales = STRENGTHS / max(np.sqrt((evidence**2).mean()), 1e-12)
    fits = _log_likelihood(to_probabilities(offsets + scales[:, None, None] * evidence), targets, worth)
    return float(to_probabilities(fits + LOG_STRENGTH_PRIOR) @ scales)


def _log_likelihood(probabilities: Floats, targets: Floats, worth: Floats) -> Floats:
    return np.log((probabilities * targets).sum(axis=-1) + 1e-300) @ worth
