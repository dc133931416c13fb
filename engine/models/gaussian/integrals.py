"""The Gaussian density of one new footprint (the supplement's section 3), in closed form."""

import numpy as np

from ...arrays import Floats


def log_density(cells: list[Floats], expected: Floats, variances: dict[str, Floats]) -> Floats:
    """(draws, terrains, coefficients).

    Each cell is (pings, coefficients), `expected` is (draws, terrains, cells, coefficients), and each
    variance is (draws, terrains, coefficients).
    """
    ping = variances["ping"].astype(float)
    means = [cell.mean(axis=0, dtype=float) for cell in cells]
    squares = sum(((cell - mean) ** 2).sum(axis=0) for cell, mean in zip(cells, means, strict=True))
    pings = np.array([len(cell) for cell in cells])
    deviance = squares / ping + (pings - 1).sum() * np.log(ping)
    deviance += pings.sum() * np.log(2 * np.pi) + np.log(pings).sum()
    # Each cell's mean is predicted from the earlier ones, through the effects that they share.
    shared = np.zeros_like(ping)
    doubt = shared + variances.get("footprint", 0) + variances.get("group", 0)
    for place, mean in enumerate(means):
        noise = ping / pings[place] + variances.get("footprint_channel", 0)
        error, total = mean - expected[:, :, place] - shared, doubt + noise
        deviance += error**2 / total + np.log(total)
        gain = doubt / total
        shared, doubt = shared + gain * error, gain * noise
    return -deviance / 2
