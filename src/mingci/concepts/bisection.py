"""Repeated bisection on I2, the sum over clusters of the length of the cluster's vector sum."""

import heapq
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from mingci.arrays import Flags, Floats, Ints

_TOLERANCE = 1e-5
_REFINING_PASSES = 100


class RepeatedBisection(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Clusters rows by cosine.

    Each bisection is the best of `n_init` starts, each improved by up to `max_passes` passes, and
    the split with the largest gain is made. A row of zeros gets the label -1.

    With `refine=None` that is all, as in CLUTO's `rb`. "rows" then moves rows between all clusters,
    as its `rbr` does, and "clusters" also splits some clusters while joining others.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_init: int = 10,
        max_passes: int = 10,
        refine: str | None = "clusters",
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.max_passes = max_passes
        self.refine = refine
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        if self.refine not in (None, "rows", "clusters"):
            raise ValueError(f"refine={self.refine!r} must be None, 'rows' or 'clusters'.")
        rows = self._unit_rows(X, reset=True)
        is_placed = rows.any(axis=1)
        if not 1 <= self.n_clusters <= is_placed.sum():
            raise ValueError(
                f"n_clusters={self.n_clusters} must be from 1 to n_samples={is_placed.sum()}, "
                "not counting rows of zeros."
            )
        rows = rows if is_placed.all() else rows[is_placed]
        random = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        labels = self._split_repeatedly(rows, random)
        if self.refine:
            labels = _refine(rows, labels)
        if self.refine == "clusters":
            labels = self._regroup(rows, labels, random)
        self.labels_ = np.full(len(is_placed), -1)
        self.labels_[is_placed] = labels
        sums = cluster_sums(rows, labels)
        self.cluster_centers_ = normalize(sums)
        self.criterion_ = float(_lengths(sums).sum())
        return self

    def predict(self, X: ArrayLike) -> Ints:
        check_is_fitted(self)
        rows = self._unit_rows(X, reset=False)
        return np.where(rows.any(axis=1), (rows @ self.cluster_centers_.T).argmax(axis=1), -1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _unit_rows(self, X: ArrayLike, *, reset: bool) -> Floats:
        checked = validate_data(self, X, accept_sparse="csr", dtype=np.float32, reset=reset)
        rows: Floats = normalize(checked.toarray() if sparse.issparse(checked) else checked)
        return rows

    def _split_repeatedly(self, rows: Floats, random: np.random.Generator) -> Ints:
        labels = np.zeros(len(rows), np.int64)
        splits: list[tuple[float, int, Ints, Flags]] = []
        unexamined = [np.arange(len(rows))]
        for label in range(1, self.n_clusters):
            for members in unexamined:
                if len(members) > 1:
                    gain, side = _bisect(rows[members], self.n_init, self.max_passes, random)
                    heapq.heappush(splits, (-gain, int(members[0]), members, side))
            _, _, members, side = heapq.heappop(splits)
            labels[members[side]] = label
            unexamined = [members[side], members[~side]]
        return labels

    def _regroup(self, rows: Floats, labels: Ints, random: np.random.Generator) -> Ints:
        """Undo early mistakes, which single moves cannot: split clusters and join others."""
        for _ in range(self.max_passes):
            count = self.n_clusters
            trial = labels.copy()
            splits = []
            for label in range(count):
                members = np.flatnonzero(labels == label)
                if len(members) > 1:
                    gain, side = _bisect(rows[members], self.n_init, self.max_passes, random)
                    splits.append((gain, members[side]))
            splits.sort(key=lambda s: -s[0])
            for _, members in splits[: max(3, count // 6)]:
                trial[members] = count
                count += 1
            trial = _refine(rows, trial)
            for kept, gone, _ in merges(cluster_sums(rows, trial))[: count - self.n_clusters]:
                trial[trial == gone] = kept
            trial = _refine(rows, np.unique(trial, return_inverse=True)[1])
            if criterion(rows, trial) <= criterion(rows, labels) + _TOLERANCE:
                break
            labels = trial
        return labels


def cluster_sums(rows: Floats, labels: Ints) -> Floats:
    """A row for each label from 0 to the highest."""
    ones = np.ones(len(labels), rows.dtype)
    sums: Floats = sparse.csr_array((ones, (labels, np.arange(len(labels))))) @ rows
    return sums


def criterion(rows: Floats, labels: Ints) -> float:
    """I2 of a clustering of unit rows."""
    return float(_lengths(cluster_sums(rows, labels)).sum(dtype=np.float64))


def merges(sums: Floats) -> list[tuple[int, int, float]]:
    """Join clusters until one is left, always at the least loss of I2: (kept, gone, loss)."""
    products = sums.astype(np.float64) @ sums.T
    is_gone = np.zeros(len(sums), bool)

    def losses_with(cluster: int) -> Floats:
        squares = np.maximum(products.diagonal(), 0)
        joined = np.maximum(squares + squares[cluster] + 2 * products[cluster], 0)
        loss: Floats = np.sqrt(squares) + np.sqrt(squares[cluster]) - np.sqrt(joined)
        loss[is_gone] = loss[cluster] = np.inf
        return loss

    losses = np.array([losses_with(cluster) for cluster in range(len(sums))])
    steps = []
    for _ in range(len(sums) - 1):
        kept, gone = sorted(divmod(int(losses.argmin()), len(sums)))
        steps.append((kept, gone, max(float(losses[kept, gone]), 0)))
        is_gone[gone] = True
        products[kept] += products[gone]
        products[:, kept] += products[:, gone]
        losses[gone] = losses[:, gone] = np.inf
        losses[kept] = losses[:, kept] = losses_with(kept)
    return steps


def _bisect(
    rows: Floats, starts: int, passes: int, random: np.random.Generator
) -> tuple[float, Flags]:
    """The gain in I2 of the best split, and one side of it.

    All starts advance together, so that a pass is two matrix products. A pass moves every row
    whose single move would raise I2.
    """
    total = rows.sum(axis=0)
    with_total = rows @ total
    first = random.integers(len(rows), size=starts)
    second = (first + random.integers(1, len(rows), size=starts)) % len(rows)
    sides = (rows[first] - rows[second]) @ rows.T > 0
    sides[np.arange(starts), first], sides[np.arange(starts), second] = True, False
    best, best_side = -1.0, sides[0]
    for remaining in range(passes, -1, -1):
        sums = sides.astype(np.float32) @ rows
        near, far = _lengths(sums)[:, None], _lengths(total - sums)[:, None]
        sizes = sides.sum(axis=1)
        values = np.where((sizes > 0) & (sizes < len(rows)), (near + far)[:, 0], -1)
        if values.max() > best:
            best, best_side = float(values.max()), sides[values.argmax()]
        if not remaining:
            break
        with_near = sums @ rows.T
        # A row that leaves a sum D changes |D|² by 1 - 2x·D, and one that joins it by 1 + 2x·D.
        signs = 2 - 4 * sides.astype(np.float32)
        gains = _growth(near, 1 + signs * with_near)
        gains += _growth(far, 1 - signs * (with_total - with_near))
        moves = gains > _TOLERANCE
        sides = (sides ^ moves)[moves.any(axis=1)]
        if not len(sides):
            break
    return best - float(np.linalg.norm(total)), best_side


def _refine(rows: Floats, labels: Ints) -> Ints:
    """Move rows between all clusters, for as long as that raises I2."""
    sums = cluster_sums(rows, labels)
    products = sums @ rows.T
    everyone = np.arange(len(rows))
    lengths = _lengths(sums)
    joining = _growth(lengths[:, None], 1 + 2 * products).T.copy()
    for _ in range(_REFINING_PASSES):
        leaving = _growth(lengths[labels], 1 - 2 * products[labels, everyone])
        joining[everyone, labels] = -np.inf
        targets = joining.argmax(axis=1)
        gains = leaving + joining[everyone, targets]
        movers = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > _TOLERANCE)]
        # Moves that each gain may lose together. The best one alone never does.
        while len(movers):
            trial = labels.copy()
            trial[movers] = targets[movers]
            if np.bincount(trial, minlength=len(sums)).all():
                sums = cluster_sums(rows, trial)
                if _lengths(sums).sum(dtype=np.float64) > lengths.sum(dtype=np.float64):
                    break
            movers = movers[: len(movers) // 2]
        else:
            break
        changed = np.union1d(labels[movers], targets[movers])
        labels, lengths = trial, _lengths(sums)
        products[changed] = sums[changed] @ rows.T
        joining[:, changed] = _growth(lengths[changed, None], 1 + 2 * products[changed]).T
    return labels


def _growth(lengths: Floats, change: Floats) -> Floats:
    """How much a length grows when its square changes, without subtracting large numbers."""
    growth: Floats = change / (np.sqrt(np.maximum(lengths**2 + change, 1e-12)) + lengths)
    return growth


def _lengths(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return lengths
