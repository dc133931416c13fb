from dataclasses import replace

import numpy as np
import pytest

from engine.models.mixed import estimate
from engine.models.wavelets import choose_basis
from tests.engine.models.made_up import settings_for, survey


def all_functions(basis):
    return np.vstack([basis.functions(level) for level in range(basis.levels + 1)])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("wavelet", ["db4", "db10", "haar", "sym8", "coif3"])
def test_nine_levels_of_1024_points_are_orthogonal(wavelet):
    basis = choose_basis(1024, settings_for(wavelet=wavelet))
    functions, curves = all_functions(basis), survey("a", 2, 1024)
    assert list(np.bincount(basis.level)) == [2, 2, 4, 8, 16, 32, 64, 128, 256, 512]
    np.testing.assert_allclose(functions @ functions.T, np.eye(1024), atol=1e-5)
    np.testing.assert_allclose(basis.transform(curves), curves.values @ functions.T, atol=1e-4)


@pytest.mark.parametrize(("points", "levels", "size"), [(2, 1, 2), (93, 5, 96), (291, 7, 384), (700, 8, 768)])
def test_other_lengths_get_fewer_levels_and_come_back_unpadded(points, levels, size):
    basis, curves = choose_basis(points, settings_for()), survey("a", 2, points)
    assert (basis.levels, basis.size) == (levels, size)
    np.testing.assert_allclose(basis.curves(basis.transform(curves)), curves.values, atol=1e-5)


def test_a_short_channel_is_padded_from_its_own_extent_and_not_reported_beyond_it():
    curves = survey("aabb", (2, 2), 32)
    observed = np.array([np.ones(32, bool), (np.arange(32) >= 4) & (np.arange(32) < 20)])
    curves = replace(
        curves, observed=observed, values=np.where(observed[curves.channel], curves.values, np.nan)
    )
    fit = estimate(curves, settings_for())
    padded = fit.basis.curves(fit.basis.transform(curves))[curves.channel == 1]
    np.testing.assert_allclose(padded[:, 20:], padded[:, 19:7:-1], atol=1e-5)
    np.testing.assert_array_equal(np.isfinite(fit.mean_curves()[0, 0]), observed)


def test_variance_curves_equal_the_sum_of_squared_functions():
    basis = choose_basis(93, settings_for())
    variances = np.random.default_rng(0).exponential(size=(2, basis.size))
    np.testing.assert_allclose(
        basis.variance_curves(variances), variances @ all_functions(basis) ** 2, rtol=1e-5
    )


def test_the_coefficients_that_wrap_are_those_that_touch_both_ends():
    basis = choose_basis(256, settings_for())
    np.testing.assert_array_equal(basis.wraps, np.all(all_functions(basis)[:, [0, -1]] != 0, axis=1))
