"""The Gaussian density of one new footprint (the supplement's section 3), in closed form."""

import numpy as np

from ...arrays import Floats
from ...compiled import kernel


def log_density(cells: list[Floats], expected: Floats, variances: dict[str, Floats]) -> Floats:
    """(draws, terrains, coefficients).

    Each cell is (pings, coefficients), `expected` is (draws, terrains, cells, coefficients), and each
    variance is (draws, terrains, coefficients).
    """
    ping, pings = variances["ping"], [len(cell) for cell in cells]
    means = [cell.mean(axis=0, dtype=float).astype(np.float32) for cell in cells]
    squares = sum(((cell - mean) ** 2).sum(axis=0) for cell, mean in zip(cells, means, strict=True))
    deviance, _, doubt, error, total = work = np.zeros((5, *ping.shape), np.float32)
    deviance += sum(pings) * np.log(2 * np.pi, dtype=np.float32) + np.log(pings, dtype=np.float32).sum()
    deviance += np.divide(squares, ping, out=total)
    deviance += np.multiply(np.log(ping, out=total), sum(pings) - len(cells), out=total)
    for name in variances.keys() & {"footprint", "group"}:
        doubt += variances[name]
    for place, mean in enumerate(means):
        np.subtract(mean, expected[:, :, place], out=error)
        np.divide(ping, pings[place], out=total)
        total += variances.get("footprint_channel", 0)
        _add_cell(*work.reshape(len(work), -1))
        deviance += np.log(total, out=total)
    return deviance / -2


@kernel()
def _add_cell(deviance: Floats, shared: Floats, doubt: Floats, errors: Floats, variance: Floats) -> None:
    """A cell's mean is predicted from the earlier ones, through the effects that they share.

    `variance` comes as the cell's own, and leaves with the doubt about those effects added.
    """
    for at in range(len(deviance)):
        own, error = variance[at], errors[at] - shared[at]
        variance[at] = total = own + doubt[at]
        gain = doubt[at] / total
        deviance[at] += error / total * error
        shared[at] += gain * error
        doubt[at] = gain * own
