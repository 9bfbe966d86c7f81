"""Softmax regression from a starting guess: with few rows, it stays close to the guess."""

import numpy as np

from mingci.arrays import Floats, Ints

_MAX_LOGIT = 8


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=1, keepdims=True)
    result: Floats = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return result


def odds(guess: Floats) -> Floats:
    """The logarithm of each label's odds against the first, within bounds."""
    bounded: Floats = np.clip(guess[:, 1:] - guess[:, :1], -_MAX_LOGIT, _MAX_LOGIT)
    return bounded


def fit_softmax(rows: Floats, targets: Ints, guess: Floats, *, penalty: float) -> Floats:
    """The weights under which `guess + rows @ weights` are the best logits."""
    from scipy.optimize import minimize

    shape, truth = (rows.shape[1], guess.shape[1]), np.eye(guess.shape[1])[targets]
    rows = rows.astype(np.float64)

    def loss(flat: Floats) -> tuple[float, Floats]:
        logs = log_softmax(guess + rows @ flat.reshape(shape))
        gradient = (rows.T @ (np.exp(logs) - truth)).ravel() + penalty * flat
        return float(penalty * flat @ flat / 2 - (logs * truth).sum()), gradient

    best = minimize(loss, np.zeros(np.prod(shape)), jac=True, method="L-BFGS-B", tol=1e-6)
    weights: Floats = best.x.reshape(shape).astype(np.float32)
    return weights
