"""The selection samplers draw from the model's posterior, and nothing else."""

import numpy as np
import pytest
from scipy.special import log_ndtr
from scipy.stats import invgamma, multivariate_normal

from engine.models.selection.algebra import collapse, log_evidence
from engine.models.selection.chain import Chain
from engine.models.selection.latent import latent_view
from engine.models.selection.normal import log_normal_below
from engine.models.selection.problem import starting_state, terrain_corners, terrain_faces
from engine.models.selection.refit import approximate, margin_moments
from engine.models.selection.subsets import MOVES, Ladder
from engine.models.selection.sweep import Effort, Trace, move_given_latent, run_sweeps
from tests.reference.selection import Appendix
from tests.reference.selection_cases import small_problem

GENTLE = {
    "coefficient_variance": 1.0,
    "covariate_variance": 1.0,
    "spike_variance": 0.01,
    "expected_share": 0.4,
}
LIMIT = 4  # standard errors


def ladder_of(temperatures):
    return Ladder(
        3.0 ** np.arange(temperatures), 1.0, 0.5, 0.5, np.zeros((len(MOVES), temperatures, 2), np.int64)
    )


def standard_errors(draws):
    """By batch means."""
    return np.array([part.mean(axis=0) for part in np.array_split(draws, 40)]).std(axis=0, ddof=1) / 40**0.5


def distance(draws, expected):
    """The worst of the means, in standard errors."""
    return np.max(np.abs(draws.mean(axis=0) - expected) / (standard_errors(draws) + 1e-4))


def test_the_tabled_log_probit_is_accurate_everywhere():
    bounds = np.linspace(-60, 12, 5003)
    assert list(map(log_normal_below, bounds)) == pytest.approx(log_ndtr(bounds), rel=1e-10, abs=1e-11)


@pytest.mark.parametrize("tau", [(1, 0, 1), (0, 0, 0), (1, 1, 1)])
@pytest.mark.parametrize("variance", [0.05, 3.0])
def test_appendix_b_is_a_dense_gaussian_marginal_likelihood(tau, variance):
    appendix, tau = Appendix(small_problem(batches=3)[0]), np.array(tau, bool)
    latent = np.random.default_rng(1).normal(size=24)
    # The appendix leaves out what depends on neither τ nor σ_b².
    omitted = -latent @ latent / 2 - 12 * np.log(2 * np.pi) - 4 * np.log(appendix.prior.covariate_sd)
    collapsed = appendix.collapse(latent, tau, variance).log_posterior - appendix.log_prior(tau, variance)
    dense = multivariate_normal.logpdf(latent, cov=appendix.dense_covariance(tau, variance))
    assert collapsed + omitted == pytest.approx(dense, abs=1e-8)


@pytest.mark.parametrize(("batches", "terrains"), [(1, 2), (3, 2), (3, 4)])
def test_the_compiled_collapse_is_the_same_dense_likelihood(batches, terrains):
    problem, _ = small_problem(batches=batches, terrains=terrains, spike_variance=0)
    rng, tau = np.random.default_rng(1), np.array([True, False, True])
    state = starting_state(problem, tau, 0.7, 1)
    state.latent[:], state.spikes[:] = (
        rng.normal(size=state.latent.shape),
        rng.normal(size=state.spikes.shape),
    )
    state.spikes[1] *= batches > 1
    view, sd = latent_view(problem, state, problem.gram), state.batch_sd[0]
    rest = state.latent - state.spikes[0] - sd * state.spikes[1]
    dense = np.sum(multivariate_normal.logpdf(rest, cov=Appendix(problem).dense_covariance(tau, sd**2)))
    compiled = log_evidence(view, *collapse(problem, view, tau, sd), sd) - rest.size / 2 * np.log(2 * np.pi)
    assert compiled == pytest.approx(dense, abs=1e-9)


@pytest.mark.parametrize("temperatures", [1, 3], ids=["algorithm 1", "algorithm 2"])
def test_with_z_fixed_the_visits_match_enumeration(temperatures):
    problem, _ = small_problem(**GENTLE | {"spike_variance": 1e-6})
    rng, ladder = np.random.default_rng(2), ladder_of(temperatures)
    state = starting_state(problem, np.zeros(3, bool), 1.0, temperatures)
    state.latent[:] = 0.9 * problem.design[0] + 0.7 * problem.design[2] + rng.normal(size=24)
    hot = latent_view(problem, state, problem.gram)
    included, log_variance = [], []
    for _ in range(8000):
        move_given_latent(problem, state, hot, ladder, 5, rng)
        included.append(state.included.copy())
        log_variance.append(2 * np.log(state.batch_sd))
    for k, temperature in enumerate(ladder.temperatures):
        subsets, chances, mean = Appendix(problem).enumerate_subsets(state.latent[0], temperature)
        assert np.sort(chances)[-3] > 0.05
        assert distance((np.array(included)[:, k, None] == subsets).all(axis=2), chances) < LIMIT
        assert distance(np.array(log_variance)[:, k], mean) < LIMIT


def joint_distribution_distance(terrains, batches, temperatures, sweeps=6000, planted=None):
    """Geweke's test: if new labels are drawn after every sweep, the parameters must keep their prior."""
    problem, settings = small_problem(10, batches=batches, terrains=terrains, **GENTLE)
    rng = np.random.default_rng(3)
    state = starting_state(problem, np.zeros(3, bool), 1.0, temperatures)
    # Any fixed approximation must do, so this one is made up.
    made_up = margin_moments(1 + 0.5 * rng.normal(size=state.latent.shape), np.zeros(10))
    approximation = approximate(problem, made_up, np.zeros(batches))
    sampled = problem._replace(prior=problem.prior._replace(**(planted or {})))
    trace = Trace(
        np.empty((sweeps, 3), bool),
        np.empty(sweeps),
        np.empty((sweeps, *state.shared.shape), np.float32),
        np.empty((sweeps, *state.own.shape), np.float32),
    )
    batch = np.repeat(np.arange(batches), np.diff(problem.batch_starts))
    corners = terrain_corners(terrains)
    faces_of, corners_of = terrain_faces(np.arange(terrains), terrains)
    ladders, spikes = (ladder_of(1), ladder_of(temperatures)._replace(mirror=(-0.3, 0.6))), []
    for place in np.arange(sweeps)[:, None]:
        spikes.append(state.spikes[0] + state.batch_sd[0] * state.spikes[1])
        mean = np.einsum("imc,ci->mi", (state.shared + state.own)[batch], problem.design) + spikes[-1]
        state.latent[:] = mean + rng.normal(size=mean.shape)
        terrain = (corners @ state.latent).argmax(axis=0)
        problem.faces[:], problem.corners[:] = faces_of[..., terrain], corners_of[:, terrain]
        run_sweeps(sampled, state, approximation, ladders, Effort(1, 3, 5), trace, place, rng)

    share, slab = settings.expected_share, (1 - settings.spike_variance) * problem.root_weights**2
    columns = np.repeat(trace.included, [2, 1, 2], axis=1)
    checks = [
        (trace.included, share),
        (trace.included[:, 0] & trace.included[:, 1], share**2),
        (trace.shared[..., :6], 0),
        ((trace.shared[..., :5] ** 2).mean(axis=1) - columns * slab, 0),
        (trace.shared[..., 5] ** 2, 1),
        (trace.own[..., -1] ** 2, 1),
    ]
    if batches > 1:
        quantile = invgamma.cdf(trace.batch_sd**2, settings.batch_shape, scale=settings.batch_scale)
        deviations = (trace.own[..., :5] ** 2).mean(axis=(1, 2)) / trace.batch_sd[:, None] ** 2
        checks += [(quantile, 1 / 2), (quantile**2, 1 / 3), (deviations - columns * slab, 0)]
    spike_variance = settings.spike_variance * problem.root_weights**2 @ problem.design[:5] ** 2
    total = np.append(1.0, trace.batch_sd[:-1]) ** 2 * (batches > 1) + 1
    checks.append(((np.array(spikes) ** 2 / spike_variance).mean(axis=(1, 2)) / total, 1))
    return max(distance(np.asarray(draws, float)[100:], expected) for draws, expected in checks)


@pytest.mark.parametrize(
    ("terrains", "batches", "temperatures"), [(2, 2, 1), (2, 2, 3), (3, 2, 1), (4, 2, 3), (3, 1, 3)]
)
def test_the_whole_sweep_keeps_the_joint_distribution(terrains, batches, temperatures):
    assert joint_distribution_distance(terrains, batches, temperatures) < LIMIT


def test_a_dropped_jacobian_fails_the_joint_distribution_test():
    # Forgetting that σ_b² walks on the log scale is the same as adding 1 to its prior's shape.
    assert joint_distribution_distance(2, 2, 1, sweeps=2000, planted={"batch_shape": 3.01}) > 2 * LIMIT


@pytest.mark.parametrize("evolutionary", [False, True])
def test_a_tuned_chain_agrees_with_the_literal_algorithm(evolutionary, literal_draws):
    problem, settings = small_problem(30, **GENTLE | {"spike_variance": 1e-6})
    chain = Chain(problem, settings, evolutionary, seed=1, number=0)
    chain.advance_to(4000)
    included, batch_sd, shared, own = chain.draws
    tau, variance, alpha, b0, b = literal_draws
    for ours, theirs in [
        (included, tau),
        (np.log(batch_sd**2), np.log(variance)),
        (shared[:, 0, :5], b0),
        (shared[:, 0, :5] ** 2, b0**2),
        (shared[:, None, 0, :5] + own[:, :, 0, :5], b),
        (np.hstack([shared[:, 0, 5:6], own[:, :, 0, -1]]), alpha),
    ]:
        error = np.hypot(standard_errors(ours), standard_errors(theirs))
        assert (np.abs(ours.mean(axis=0) - theirs.mean(axis=0)) < LIMIT * error).all()


@pytest.mark.parametrize(("terrains", "evolutionary"), [(2, False), (3, True)])
def test_allowing_for_make_up_divides_the_papers_posterior_by_its_chance(terrains, evolutionary):
    def summaries(problem):
        chain = Chain(problem, settings, evolutionary, seed=1, number=0)
        chain.advance_to(4000)
        included, batch_sd, shared, own = chain.draws
        parts = np.split(problem.design[:5], problem.batch_starts[1:-1], axis=1)
        totals = (shared[:, None] + own)[..., :5].swapaxes(0, 1)
        variances = [
            ((total @ part) ** 2).mean(axis=1).sum(axis=1) / (part.shape[1] - 1)
            for total, part in zip(totals, parts, strict=True)
        ]
        return np.column_stack([np.log1p(variances).sum(axis=0), np.log(batch_sd), included])

    paper, settings = small_problem(30, terrains=terrains, **GENTLE)
    plain, ours = summaries(paper), summaries(paper._replace(make_up_freedom=np.full(2, 2)))
    weights = np.exp(-plain[:, :1]) / np.exp(-plain[:, 0]).mean()
    expected = (weights * plain).mean(axis=0)
    error = np.hypot(standard_errors(ours), standard_errors(weights * (plain - expected))) + 1e-4
    assert (np.abs(ours.mean(axis=0) - expected) < LIMIT * error).all()
    assert plain[:, 0].mean() - ours[:, 0].mean() > 2 * LIMIT * error[0]


@pytest.fixture(scope="module")
def literal_draws():
    problem, _ = small_problem(30, **GENTLE | {"spike_variance": 1e-6})
    return Appendix(problem).algorithm_1(6000, np.random.default_rng(4), np.ones(3, bool))
