"""Appendix B and Algorithm 1 of Zhu, Vannucci and Cox (2010), as printed, for two classes."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, ndtri_exp


class Collapsed(NamedTuple):
    log_posterior: float
    batch_precision: np.ndarray  # the diagonal of (σ_b² Σ_τ)⁻¹
    batch_covariances: list  # K_l⁻¹
    shared_covariance: np.ndarray  # K_0⁻¹
    alpha_mean: np.ndarray
    alpha_covariance: np.ndarray


class Appendix:
    """Takes the data and priors from a Problem. S holds the covariates and an intercept for each batch."""

    def __init__(self, problem):
        self.prior, self.weights = problem.prior, problem.root_weights**2
        self.sizes, self.signs = np.diff(problem.predictor_starts), problem.faces[0, 0]
        self.batch = np.repeat(np.arange(len(problem.gram)), np.diff(problem.batch_starts))
        scores, covariates = np.split(problem.design[:-1].T, [len(self.weights)], axis=1)
        self.scores, self.scalars = scores, np.hstack([covariates, np.eye(len(problem.gram))[self.batch]])
        self.C, self.S = self.by_batch(self.scores), self.by_batch(self.scalars)
        # These never change, and any careful implementation would keep them.
        self.CC = [C.T @ C for C in self.C]
        self.CS = [C.T @ S for C, S in zip(self.C, self.S, strict=True)]
        self.SS = self.scalars.T @ self.scalars

    def by_batch(self, values):
        return [values[self.batch == batch] for batch in range(self.batch.max() + 1)]

    def sigma_tau(self, tau):
        return np.repeat(np.where(tau, 1.0, self.prior.spike_sd**2), self.sizes) * self.weights

    def log_prior(self, tau, variance):
        prior = self.prior
        return (
            tau.sum() * prior.log_odds
            - (prior.batch_shape + 1) * np.log(variance)
            - prior.batch_scale / variance
        )

    def collapse(self, Z, tau, variance):
        """The last formula of appendix B."""
        sigma, L = self.sigma_tau(tau), len(self.C)
        P, P0 = 1 / (variance * sigma), 1 / (self.prior.shared_sd**2 * sigma)
        CZ = [C.T @ z for C, z in zip(self.C, self.by_batch(Z), strict=True)]
        K = [CC + np.diag(P) for CC in self.CC]
        Ki = [np.linalg.inv(one) for one in K]
        K0 = np.diag(P0 + L * P) - P[:, None] * sum(Ki) * P
        K0i = np.linalg.inv(K0)
        KiCS = [one @ CS for one, CS in zip(Ki, self.CS, strict=True)]
        KiCZ = [one @ cz for one, cz in zip(Ki, CZ, strict=True)]
        A, a = P[:, None] * sum(KiCS), P * sum(KiCZ)
        Kt = self.SS + np.eye(len(self.SS)) / self.prior.covariate_sd**2 - A.T @ K0i @ A
        Kt -= sum(CS.T @ one for CS, one in zip(self.CS, KiCS, strict=True))
        Mt = (
            self.scalars.T @ Z
            - sum(CS.T @ one for CS, one in zip(self.CS, KiCZ, strict=True))
            - A.T @ K0i @ a
        )
        Kti = np.linalg.inv(Kt)
        exponent = Mt @ Kti @ Mt + a @ K0i @ a + sum(cz @ one for cz, one in zip(CZ, KiCZ, strict=True))
        determinants = (
            sum(np.linalg.slogdet(one)[1] for one in (Kt, K0, *K)) - L * np.log(P).sum() - np.log(P0).sum()
        )
        return Collapsed(
            (exponent - determinants) / 2 + self.log_prior(tau, variance), P, Ki, K0i, Kti @ Mt, Kti
        )

    def dense_covariance(self, tau, variance):
        """Of Z, with every coefficient integrated out."""
        kernel = self.scores * self.sigma_tau(tau) @ self.scores.T
        same_batch = self.batch[:, None] == self.batch
        scalars = self.prior.covariate_sd**2 * self.scalars @ self.scalars.T
        return np.eye(len(kernel)) + scalars + kernel * (self.prior.shared_sd**2 + variance * same_batch)

    def enumerate_subsets(self, Z, temperature=1.0):
        """Every τ with its probability given Z, and the mean of log σ_b². Its prior is not tempered."""
        subsets = np.array(list(product([False, True], repeat=len(self.sizes))))
        grid = np.exp(np.linspace(-5, 7, 60))
        prior = np.array([self.log_prior(subsets[0], variance) for variance in grid])
        logs = np.array(
            [[self.collapse(Z, tau, variance).log_posterior for variance in grid] for tau in subsets]
        )
        logs = (logs - prior) / temperature + prior + np.log(grid)
        weights = np.exp(logs - logs.max())
        weights /= weights.sum()
        return subsets, weights.sum(axis=1), weights.sum(axis=0) @ np.log(grid)

    def algorithm_1(self, sweeps, rng, tau, step=1.0, swap_rate=0.5):
        """Returns the draws of τ, σ_b², α, b₀ and the b_l."""
        variance, mean, draws = 1.0, np.zeros(len(self.signs)), []
        for _ in range(sweeps):
            Z = mean - self.signs * ndtri_exp(np.log(rng.random(len(mean))) + log_ndtr(self.signs * mean))
            now = self.collapse(Z, tau, variance)

            proposal = variance * np.exp(step * rng.normal())
            new = self.collapse(Z, tau, proposal)
            if np.log(rng.random()) < new.log_posterior - now.log_posterior + np.log(proposal / variance):
                variance, now = proposal, new

            proposal = tau.copy()
            if rng.random() >= swap_rate:
                proposal[rng.integers(len(tau))] ^= True
            elif tau.any() and not tau.all():
                proposal[[rng.choice(np.flatnonzero(tau)), rng.choice(np.flatnonzero(~tau))]] ^= True
            new = self.collapse(Z, proposal, variance)
            if np.log(rng.random()) < new.log_posterior - now.log_posterior:
                tau, now = proposal, new

            alpha = _normal(rng, now.alpha_mean, now.alpha_covariance)
            M = [C.T @ (z - S @ alpha) for C, S, z in zip(self.C, self.S, self.by_batch(Z), strict=True)]
            blocks = list(zip(now.batch_covariances, M, strict=True))
            M0 = now.batch_precision * sum(Ki @ m for Ki, m in blocks)
            b0 = _normal(rng, now.shared_covariance @ M0, now.shared_covariance)
            b = np.array([_normal(rng, Ki @ (m + now.batch_precision * b0), Ki) for Ki, m in blocks])
            mean = self.scalars @ alpha + np.concatenate([C @ one for C, one in zip(self.C, b, strict=True)])
            draws.append((tau, variance, alpha, b0, b))
        return tuple(map(np.array, zip(*draws, strict=True)))


def _normal(rng, mean, covariance):
    return mean + np.linalg.cholesky(covariance) @ rng.normal(size=len(mean))
