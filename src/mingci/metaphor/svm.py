"""A fitted ensemble of Gaussian SVMs. Scoring needs numpy alone; `boosting` fits one."""

from typing import Any

import msgspec
import numpy as np

from mingci.arrays import Floats

Matrix = Any
"""A float32 array, dense or scipy's csr_array."""

_BLOCK = 8192


class BoostedMachines(msgspec.Struct):
    """All the machines have the same support vectors, so one kernel serves them all."""

    support: Matrix
    gamma: float
    coefficients: Floats
    """A column a machine, whose last entry is its intercept."""
    votes: Floats

    def margins(self, rows: Matrix) -> Floats:
        """The weighted vote, from -1 to 1. Each machine's is its decision value, clipped."""
        margins = np.zeros(rows.shape[0], np.float32)
        for start in range(0, len(margins), _BLOCK):
            kernel = gaussian_kernel(rows[start : start + _BLOCK], self.support, self.gamma)
            decisions = kernel @ self.coefficients[:-1] + self.coefficients[-1]
            margins[start : start + _BLOCK] = np.clip(decisions, -1, 1) @ self.votes
        return margins


def gaussian_kernel(rows: Matrix, support: Matrix, gamma: float) -> Floats:
    if isinstance(support, np.ndarray):
        # Far from the origin, single precision would lose the distances in the squares below.
        centre = support.mean(axis=0)
        rows, support = rows - centre, support - centre
    products = rows @ (2 * gamma * support.T)
    kernel: Floats = products if isinstance(products, np.ndarray) else products.toarray()
    kernel -= gamma * (rows * rows).sum(axis=1)[:, None]
    kernel -= gamma * (support * support).sum(axis=1)
    return np.exp(kernel, out=kernel)
