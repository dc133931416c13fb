"""exp, log and random numbers for lanes, good to float32's precision."""

import math

import numpy as np

from .lanes import WIDTH, Column, Lanes, inlined, maximum, minimum, reinterpret, sqrt

ROUNDER = 1.5 * 2**23  # adding this rounds a float32 to an integer, which is left in the lowest bits
ONE_BITS, ROOT_HALF_BITS, TWO_TO_23_BITS, MANTISSA_BITS = 0x3F800000, 0x3F3504F3, 0x4B000000, 0x7FFFFF
LOG_2 = math.log(2)
LOG_2_HEAD = 355 / 512  # few enough bits that its multiples are exact


@inlined
def exp(x: Lanes) -> Lanes:
    """Saturates at e^±80."""
    x = minimum(80, maximum(-80, x))
    rounded = x * (1 / LOG_2) + ROUNDER
    power = rounded - ROUNDER
    r = x - power * LOG_2_HEAD - power * (LOG_2 - LOG_2_HEAD)
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720))))))
    return series * reinterpret((reinterpret(rounded) << 23) + ONE_BITS)


@inlined
def log(x: Lanes) -> Lanes:
    """For positive, finite x."""
    bits = reinterpret(x) + (ONE_BITS - ROOT_HALF_BITS)
    power = reinterpret((bits >> 23) | TWO_TO_23_BITS) - (2**23 + 127)
    mantissa = reinterpret((bits & MANTISSA_BITS) + ROOT_HALF_BITS)
    r = (mantissa - 1) / (mantissa + 1)
    square = r * r
    return power * LOG_2 + r * (2 + square * (2 / 3 + square * (2 / 5 + square * (2 / 7))))


def random_states(rng: np.random.Generator, blocks: int) -> np.ndarray:
    """A stream of its own for each lane of each block."""
    return rng.integers(1, 2**32, (blocks, 4, WIDTH), np.uint32)


@inlined
def uniform(state: Column) -> Lanes:
    """Strictly between 0 and 1, from xoshiro128++ (Blackman and Vigna)."""
    first, second, third, fourth = state[0], state[1], state[2], state[3]
    total = first + fourth
    bits = ((total << 7) | (total >> 25)) + first
    third, fourth = third ^ first, fourth ^ second
    state[0], state[1] = first ^ fourth, second ^ third
    state[2], state[3] = third ^ (second << 9), (fourth << 11) | (fourth >> 21)
    return reinterpret((bits >> 9) | ONE_BITS) - (1 - 2.0**-24)


@inlined
def normal(state: Column) -> Lanes:
    """By Box and Muller's method."""
    angle = (uniform(state) - 0.5) * math.pi
    s = angle * angle
    sine = angle * (
        1 + s * (-1 / 6 + s * (1 / 120 + s * (-1 / 5040 + s * (1 / 362880 - s * (1 / 39916800)))))
    )
    return sine * sqrt(-2 * log(uniform(state)))


@inlined
def logistic(state: Column) -> Lanes:
    share = uniform(state)
    return log(share / (1 - share))


@inlined
def softplus(x: Lanes) -> Lanes:
    return maximum(x, 0) + log(1 + exp(-abs(x)))


@inlined
def log_logistic_density(x: Lanes) -> Lanes:
    return -x - 2 * softplus(-x)
