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
_WORTHWHILE = 1e-3
_FEW_ROWS = 1000
_ROUNDS = 5
_EFFORT = 1_000_000
"""Rows × clusters × rounds. With many clusters, a second round gains little."""


class RepeatedBisection(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Clusters rows by cosine.

    Each bisection is the best of `n_init` starts, each improved by up to `max_passes` passes, and
    the split with the largest gain is made. A row of zeros gets the label -1.

    With `refine=None` that is all, as in CLUTO's `rb`. "rows" then moves rows between all clusters,
    as its `rbr` does, and "clusters" also makes too many clusters and joins the closest.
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
        labels: Ints = np.zeros(len(rows), np.int64)
        if self.refine == "clusters":
            labels = self._regroup(rows, labels, random)
        else:
            labels = self._split(rows, labels, self.n_clusters, random)
            labels = _refine(rows, labels, self.max_passes if self.refine else 0)
        self.labels_ = np.full(is_placed.size, -1)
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

    def _split(self, rows: Floats, labels: Ints, count: int, random: np.random.Generator) -> Ints:
        """Bisect clusters until there are `count`."""
        labels = labels.copy()
        splits: list[tuple[float, int, Ints, Flags]] = []
        unexamined: list[Ints] = [
            np.flatnonzero(labels == label) for label in range(labels.max() + 1)
        ]
        for label in range(len(unexamined), count):
            for members in unexamined:
                if len(members) > 1:
                    gain, side = _bisect(rows[members], self.n_init, self.max_passes, random)
                    heapq.heappush(splits, (-gain, int(members[0]), members, side))
            _, _, members, side = heapq.heappop(splits)
            labels[members[side]] = label
            unexamined = [members[side], members[~side]]
        return labels

    def _regroup(self, rows: Floats, labels: Ints, random: np.random.Generator) -> Ints:
        """Split too far and join again, which mends early splits as single moves cannot."""
        spare = min(self.n_clusters // 2 + 1, len(rows) - self.n_clusters)
        best = -np.inf
        for _ in range(np.clip(_EFFORT // (len(rows) * self.n_clusters), 1, _ROUNDS)):
            trial = self._split(rows, labels, self.n_clusters + spare, random)
            trial = _refine(rows, trial, self.max_passes)
            for kept, gone, _loss in merges(cluster_sums(rows, trial))[:spare]:
                trial[trial == gone] = kept
            trial = _refine(rows, np.unique(trial, return_inverse=True)[1], self.max_passes)
            if (value := criterion(rows, trial)) <= best:
                break
            best, labels = value, trial
        return labels


def cluster_sums(rows: Floats, labels: Ints) -> Floats:
    """A row for each label from 0 to the highest."""
    sums: Floats = _members(labels, labels.max() + 1) @ rows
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
    with_total, whole = rows @ total, float(np.linalg.norm(total))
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
        # A start is given up once it could not pass the best, even at twice its present pace.
        reach = values + 2 * remaining * (gains * moves).sum(axis=1)
        sides = (sides ^ moves)[reach > best + _WORTHWHILE * (best - whole)]
        if not len(sides):
            break
    return best - whole, best_side


def _refine(rows: Floats, labels: Ints, passes: int) -> Ints:
    """Move rows between all clusters. After each pass, only the near misses are tried again."""
    labels = labels.copy()
    sums = cluster_sums(rows, labels).astype(np.float64)
    for _ in range(passes):
        before = _lengths(sums).sum()
        gains = _move(rows, np.arange(len(rows)), labels, sums)
        unsettled = np.argsort(-gains, kind="stable")[: max(len(rows) // 8, _FEW_ROWS)]
        few = rows[unsettled]
        for _ in range(passes):
            if _move(few, unsettled, labels, sums).max() <= _TOLERANCE:
                break
        if _lengths(sums).sum() < before * (1 + _WORTHWHILE):
            break
    return labels


def _move(rows: Floats, places: Ints, labels: Ints, sums: Floats) -> Floats:
    """Move rows to their best clusters, changing `labels` and `sums`. Returns what each offered."""
    everyone, sources = np.arange(len(rows)), labels[places]
    lengths = _lengths(sums).astype(np.float32)
    changes = rows @ (2 * sums.T).astype(np.float32)
    leaving = _growth(lengths[sources], 1 - changes[everyone, sources])
    changes += lengths**2 + 1
    joining = np.sqrt(np.abs(changes, out=changes), out=changes)
    joining -= lengths
    joining[everyone, sources] = -np.inf
    targets = joining.argmax(axis=1)
    gains: Floats = leaving + joining[everyone, targets]
    movers = np.flatnonzero(gains > _TOLERANCE)
    movers = movers[np.argsort(-gains[movers], kind="stable")]
    sizes = np.bincount(labels, minlength=len(sums))
    # Moves that each gain may lose together, or empty a cluster. The best one alone never does.
    while len(movers):
        joins, leaves = (_members(each[movers], len(sums)) for each in (targets, sources))
        trial = sums + (joins - leaves) @ rows[movers]
        if (sizes > leaves.sum(axis=1)).all() and _lengths(trial).sum() > _lengths(sums).sum():
            labels[places[movers]], sums[:] = targets[movers], trial
            break
        movers = movers[: len(movers) // 2]
    return gains


def _members(labels: Ints, clusters: int) -> sparse.csc_array:
    """A row a cluster, with a 1 for each of its members."""
    ones, columns = np.ones(len(labels), np.float32), np.arange(len(labels) + 1)
    return sparse.csc_array((ones, labels, columns), shape=(clusters, len(labels)))


def _growth(lengths: Floats, change: Floats) -> Floats:
    """How much a length grows when its square changes, without subtracting large numbers."""
    growth: Floats = change / (np.sqrt(np.maximum(lengths**2 + change, 1e-12)) + lengths)
    return growth


def _lengths(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return lengths
