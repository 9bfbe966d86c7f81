"""Step 8: AdaBoost over SVMs with a Gaussian kernel, in time linear in the number of rows."""

from collections.abc import Callable
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import linalg, sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.sparsefuncs import mean_variance_axis
from sklearn.utils.validation import check_is_fitted, validate_data

from mingci.arrays import Floats
from mingci.metaphor.svm import BoostedMachines, Matrix, gaussian_kernel

Learner = TypeVar("Learner")

_PILOT_SUPPORT = 384
_NEWTON_STEPS = 6
_SETTLED = 0.01
"""Newton's method stops when fewer than this share of the rows cross the margin."""


def boost(
    fit: Callable[[Floats], tuple[Learner, Floats]],
    signs: Floats,
    weights: Floats,
    *,
    rounds: int,
    learning_rate: float,
) -> tuple[list[Learner], Floats]:
    """AdaBoost with confidence-rated votes (Schapire and Singer, 1999).

    `fit` takes row weights of mean one, and returns a learner and its answers from -1 to 1.
    Returns the learners and their votes, which add up to one.
    """
    learners: list[Learner] = []
    votes = []
    for _ in range(rounds):
        weights = weights / weights.mean()
        learner, answers = fit(weights)
        edge = float(np.mean(weights * signs * answers))
        if edge <= 0 and learners:
            break
        learners.append(learner)
        votes.append(learning_rate * np.arctanh(np.clip(edge, 1e-6, 1 - 1e-6)))
        weights = weights * np.exp(-votes[-1] * signs * answers)
    return learners, (np.array(votes) / sum(votes)).astype(np.float32)


class BoostedSVC(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A binary classifier: boosted Gaussian SVMs with the squared hinge loss.

    The support vectors are at most `n_support` rows (Nyström's method): those nearest the boundary
    of a small pilot SVM, or for sparse rows, which that serves badly, a random sample. The kernel
    is thus computed once, and each round is a few Newton steps from the last round's solution.
    With `gamma=None`, it is one over the sum of the features' variances.
    """

    def __init__(
        self,
        *,
        n_estimators: int = 10,
        learning_rate: float = 0.5,
        C: float = 1.0,
        gamma: float | None = None,
        n_support: int = 1536,
        class_weight: str | None = None,
        random_state: int = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.C = C
        self.gamma = gamma
        self.n_support = n_support
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        rows, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float32)
        check_classification_targets(y)
        self.classes_, target = np.unique(y, return_inverse=True)
        if len(self.classes_) > 2:
            raise ValueError("Only binary classification is supported.")
        rows, signs = _as_array(rows), (2 * target - 1).astype(np.float32)
        variance = (mean_variance_axis(rows, 0)[1] if sparse.issparse(rows) else rows.var(0)).sum()
        gamma = self.gamma or 1 / max(float(variance), 1e-6)
        order = np.random.default_rng(self.random_state).permutation(len(signs))
        decisions = np.zeros(len(signs), np.float32)
        if _PILOT_SUPPORT < self.n_support < len(signs) and not sparse.issparse(rows):
            pilot = clone(self).set_params(n_support=_PILOT_SUPPORT, n_estimators=1).fit(rows, y)
            decisions = pilot.machines_.margins(rows)
            order = np.argsort(np.abs(decisions), kind="stable")
        support = rows[np.sort(order[: self.n_support])]

        # In these coordinates the kernel is a dot product, so that each SVM is a linear one.
        gram = gaussian_kernel(support, support, gamma).astype(np.float64)
        factor = linalg.cholesky(gram + 1e-3 * np.eye(len(gram)), check_finite=False)
        whitening = linalg.lapack.dtrtri(factor)[0].astype(np.float32)
        design = np.ones((len(signs), len(gram) + 1), np.float32)
        kernel = gaussian_kernel(rows, support, gamma)
        design[:, :-1] = linalg.blas.strmm(1, whitening, kernel.T, trans_a=1, overwrite_b=1).T

        def fit_round(weights: Floats) -> tuple[Floats, Floats]:
            solution = _solve_svm(design, signs, (self.C * weights).astype(np.float32), decisions)
            return np.append(whitening @ solution[:-1], solution[-1]), np.clip(decisions, -1, 1)

        machines, votes = boost(
            fit_round,
            signs,
            compute_sample_weight(self.class_weight, y),
            rounds=self.n_estimators,
            learning_rate=self.learning_rate,
        )
        self.machines_ = BoostedMachines(support, gamma, np.column_stack(machines), votes)
        return self

    def decision_function(self, X: Matrix) -> Floats:
        check_is_fitted(self)
        rows = validate_data(self, X, accept_sparse="csr", dtype=np.float32, reset=False)
        return self.machines_.margins(_as_array(rows))

    def predict(self, X: Matrix) -> NDArray[Any]:
        is_positive = self.decision_function(X) > 0
        labels: NDArray[Any] = np.where(is_positive, self.classes_[-1], self.classes_[0])
        return labels

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.sparse = True
        return tags


def _as_array(rows: Matrix) -> Matrix:
    return sparse.csr_array(rows) if sparse.issparse(rows) else rows


def _solve_svm(design: Floats, signs: Floats, costs: Floats, decisions: Floats) -> Floats:
    """Minimise |w|² + Σ cost · hinge², starting from `decisions` and updating them in place.

    Each Newton step is a ridge regression on the rows that lie inside the margin. Its matrix is the
    last step's, with the rows that have crossed the margin added or taken out.
    """
    is_inside = signs * decisions < 1
    was_inside = ~is_inside
    for _ in range(_NEWTON_STEPS):
        # Where as many rows crossed as are inside, starting anew is quicker and more exact.
        if np.sum(is_inside != was_inside) >= np.sum(is_inside):
            hessian = np.eye(design.shape[1], dtype=np.float32, order="F")
            was_inside = np.zeros(len(signs), bool)
        for sign, crossed in ((1, is_inside & ~was_inside), (-1, was_inside & ~is_inside)):
            if crossed.any():
                scaled = design[crossed]
                scaled *= np.sqrt(costs[crossed, None])
                linalg.blas.ssyrk(sign, scaled.T, 1, hessian, overwrite_c=1)
        factor = linalg.cho_factor(hessian, check_finite=False)
        targets = (costs * signs * is_inside) @ design
        solution: Floats = linalg.cho_solve(factor, targets, check_finite=False)
        decisions[:] = design @ solution
        was_inside, is_inside = is_inside, signs * decisions < 1
        if np.mean(is_inside != was_inside) < _SETTLED:
            break
    return solution
