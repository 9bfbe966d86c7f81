"""Counts of words in contexts as association strengths."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

_SMOOTHING = 0.75
"""Flattens the contexts' distribution, since plain PMI overrates rare ones."""


def unit_ppmi(counts: sparse.csr_array) -> sparse.csr_array:
    """Positive pointwise mutual information, in rows of length one."""
    contexts = counts.sum(axis=0) ** _SMOOTHING
    expected = np.repeat(counts.sum(axis=1), np.diff(counts.indptr)) * contexts[counts.indices]
    strengths = counts.copy()
    strengths.data = np.maximum(np.log(counts.data * contexts.sum() / expected), 0)
    strengths.eliminate_zeros()
    return normalize(strengths, copy=False)
