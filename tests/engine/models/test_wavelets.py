from dataclasses import replace

import numpy as np
import pytest
import pywt

from engine.models.mixed import estimate
from engine.models.wavelets import _rotation, choose_basis
from tests.engine.models.made_up import settings_for, survey


def all_functions(basis):
    return basis.functions(np.arange(basis.size))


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


def test_the_published_basis_is_the_periodized_one_and_the_default_changes_only_what_wraps():
    plain, apart = (choose_basis(256, settings_for(preset=preset)) for preset in ("published", "default"))
    curves, functions = survey("a", 2, 256), all_functions(plain)
    with pytest.warns(UserWarning, match="too high"):
        expected = np.hstack(pywt.wavedec(curves.values, "db4", "periodization", 7))
    np.testing.assert_array_equal(plain.transform(curves), expected)
    np.testing.assert_array_equal(apart.rotated, np.all(functions[:, [0, -1]] != 0, axis=1))
    np.testing.assert_array_equal(all_functions(apart)[~apart.rotated], functions[~apart.rotated])


def test_a_loud_start_does_not_leak_into_the_variance_of_a_silent_end():
    curves = survey("a" * 40, 3, 256)
    loudness = np.random.default_rng(0).normal(0, 100, (40, 1))
    curves.values[:] += loudness[curves.footprint] * np.exp(-curves.x / 0.05)
    spread = np.sqrt(estimate(curves, settings_for()).variance_curves()["footprint"][0])
    assert spread[0] > 30 and spread[-60:].max() < 2  # the truth is 100 and 1


@pytest.mark.parametrize("wavelet", ["db2", "db4", "db10", "db20", "sym8", "coif3"])
@pytest.mark.parametrize("points", [93, 700, 1024])
def test_the_rotation_survives_another_machines_rounding(wavelet, points, monkeypatch):
    """A model file names its basis, so every machine must build the same one."""
    basis, eigh, rng = (
        choose_basis(points, settings_for(wavelet=wavelet)),
        np.linalg.eigh,
        np.random.default_rng(0),
    )

    def rounded_eigh(matrix):
        values, vectors = eigh(matrix * (1 + 1e-14 * rng.normal(size=matrix.shape)))
        return values, vectors * rng.choice([-1, 1], len(values))

    expected = _rotation(basis)[1]
    monkeypatch.setattr(np.linalg, "eigh", rounded_eigh)
    np.testing.assert_allclose(_rotation.__wrapped__(basis)[1], expected, atol=1e-7)
