import numpy as np
import pytest
from scipy import stats

from engine.compiled import kernel
from engine.models import lane_maths
from engine.models.lanes import WIDTH, aligned, column, from_blocks, to_blocks


@kernel()
def evaluate(values, random, out):
    state = column(random, 0)
    for row in range(values.shape[1]):
        column(out, 0)[row] = lane_maths.exp(column(values, 0)[row])
        column(out, 1)[row] = lane_maths.log(column(out, 0)[row])
        column(out, 2)[row] = lane_maths.uniform(state)
        column(out, 3)[row] = lane_maths.normal(state)
        column(out, 4)[row] = lane_maths.logistic(state)


def results(values, random):
    out = aligned((5, *values.shape[1:]))
    evaluate(values, random, out)
    return out


@pytest.fixture(scope="module")
def many():
    values = np.linspace(-79, 79, 20_000 * WIDTH, dtype=np.float32).reshape(1, -1, WIDTH)
    return values[0].astype(float), results(values, lane_maths.random_states(np.random.default_rng(0), 1))


def test_exp_and_log_are_as_good_as_float32(many):
    values, out = many
    np.testing.assert_allclose(out[0], np.exp(values), rtol=4e-7)
    np.testing.assert_allclose(out[1], np.log(out[0].astype(float)), rtol=2e-7, atol=2e-7)


@pytest.mark.parametrize(("row", "law"), [(2, "uniform"), (3, "norm"), (4, "logistic")])
def test_random_numbers_follow_their_laws_and_lanes_are_independent(many, row, law):
    draws = many[1][row]
    assert stats.kstest(draws.ravel(), law).pvalue > 0.001
    assert abs(np.corrcoef(draws.T) - np.eye(WIDTH)).max() < 0.03


def test_the_generator_is_xoshiro128_plus_plus():
    random = np.tile(np.array([1, 2, 3, 4], np.uint32)[None, :, None], WIDTH)
    found = results(aligned((1, 6, WIDTH)), random)[2, :, 0]

    def rotated(bits, by):
        return (bits << by | bits >> 32 - by) % 2**32

    state, expected = [1, 2, 3, 4], []
    for _ in range(24):
        expected.append((rotated((state[0] + state[3]) % 2**32, 7) + state[0]) % 2**32)
        shifted = (state[1] << 9) % 2**32
        for target, source in (2, 0), (3, 1), (1, 2), (0, 3):
            state[target] ^= state[source]
        state[2], state[3] = state[2] ^ shifted, rotated(state[3], 11)
    assert list(found * 2.0**23) == [(bits >> 9) + 0.5 for bits in expected[::4]]


def test_blocks_round_trip_when_lanes_are_left_over():
    rows = np.arange(3 * 21, dtype=np.float32).reshape(3, 21)
    np.testing.assert_array_equal(from_blocks(to_blocks(rows), 21), rows)
