import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax
from scipy.stats import binomtest

from engine.analysis.classify import calibration
from engine.analysis.classify.priors import checked_priors, survey_priors, weighed
from engine.analysis.classify.validation import build_validation, share_of
from engine.errors import InputError
from engine.settings import Settings
from engine.signal.curves import FootprintTable


@pytest.mark.parametrize("right", [0, 7, 19, 20])
def test_independent_footprints_get_wilsons_interval(right):
    share = share_of(np.arange(20) < right, np.arange(20))
    assert (share.lower, share.upper) == pytest.approx(binomtest(right, 20).proportion_ci(method="wilson"))


def test_intervals_cover_when_groups_are_right_or_wrong_together():
    random, units = np.random.default_rng(1), np.repeat(np.arange(12), 10)
    shares = [share_of(random.random(120) < random.beta(0.8, 0.2, 12)[units], units) for _ in range(600)]
    assert np.mean([share.lower <= 0.8 <= share.upper for share in shares]) > 0.9


def test_the_summary_of_a_small_case():
    footprints = FootprintTable(tuple("wxyz"), tuple("aaab"), {})
    probabilities = np.array([[0.9, 0.1], [0.8, 0.2], [0.4, 0.6], [0.0, 1.0]])
    validation = build_validation(footprints, Settings(), np.arange(4), probabilities)
    assert validation.accuracy.value == validation.majority_baseline == 0.75
    assert validation.balanced_accuracy.value == pytest.approx(5 / 6)
    assert validation.brier_score == pytest.approx((0.02 + 0.08 + 0.72) / 4)
    assert validation.confusion.tolist() == [[2, 1], [0, 1]]
    assert sum(one.footprints for one in validation.reliability) == 4
    assert validation.table.header[:6] == ("footprint", "predicted", "p_a", "p_b", "unfamiliar", "label")
    assert validation.table.rows[2][:6] == ("y", "b", 0.4, 0.6, False, "a")


def test_voters_weights_are_the_constrained_optimum():
    random = np.random.default_rng(2)
    truth = random.integers(3, size=80)
    scores = random.normal(size=(80, 4, 3)) + np.eye(3)[truth, None] * np.array([1.5, 0.7, 0, -1])[:, None]
    scores -= scores.mean(axis=2, keepdims=True)
    scores /= scores.std(axis=(0, 2), keepdims=True)
    log_priors = np.log([0.5, 0.3, 0.2])

    def loss(weights):
        fit = log_softmax(log_priors + weights @ scores, axis=1)[np.arange(80), truth].sum()
        pull = calibration.PULL_TOGETHER * 4 * weights.var() + calibration.PULL_TO_ZERO * weights.sum() ** 2
        return pull / 2 - fit

    expected = minimize(loss, np.ones(4), bounds=[(0, None)] * 4, tol=1e-12).x
    weights = calibration.best_mix(scores, log_priors, np.eye(3)[truth], np.ones(80))
    assert weights == pytest.approx(expected, abs=1e-3) and weights[3] == 0


def test_default_priors_follow_only_real_imbalance():
    uneven = np.repeat([0, 1], [60, 140])
    assert survey_priors(uneven, np.arange(200), 2) == pytest.approx([0.3, 0.7], abs=0.02)
    assert survey_priors(uneven, np.arange(200) // 40, 2).tolist() == [0.5, 0.5]


def test_priors_follow_bayes_rule():
    priors = checked_priors({"c": 0, "b": 3, "a": 1}, ("a", "b", "c"))
    assert weighed(np.log([6.0, 2.0, 100.0]), priors) == pytest.approx([0.5, 0.5, 0])


@pytest.mark.parametrize(
    "priors", [{"a": 1}, {"a": 1, "b": 1, "z": 1}, (0, 0), (1, -1), (1, np.nan), (1, 2, 3)]
)
def test_bad_priors_are_refused(priors):
    with pytest.raises(InputError, match="rior"):
        checked_priors(priors, ("a", "b"))
