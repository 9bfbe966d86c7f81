import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_moons
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from mingci.metaphor.boosting import BoostedSVC, boost
from mingci.metaphor.svm import gaussian_kernel

ROWS, TARGETS = make_moons(1000, noise=0.2, random_state=0)


@parametrize_with_checks([BoostedSVC(n_support=64, n_estimators=3)])
def test_it_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_the_kernel_equals_scikit_learns(kind):
    ours = gaussian_kernel(kind(ROWS[:20]), kind(ROWS[:5]), 0.7)
    np.testing.assert_allclose(ours, rbf_kernel(ROWS[:20], ROWS[:5], gamma=0.7))


def test_it_is_as_accurate_as_an_exact_svm():
    train, test = (ROWS[:700], TARGETS[:700]), (ROWS[700:], TARGETS[700:])
    exact = SVC().fit(*train).score(*test)
    assert BoostedSVC(n_support=50).fit(*train).score(*test) >= exact - 0.01


def test_boosting_weighs_up_the_rows_that_were_wrong():
    seen = []

    def fit(weights):
        seen.append(weights)
        return None, np.array([1.0, 1, 1, -1])

    _, votes = boost(fit, np.ones(4), np.ones(4), rounds=2, learning_rate=1)
    # AdaBoost leaves the last learner at chance: half of the weight is on its errors.
    np.testing.assert_allclose(seen[1], [2 / 3, 2 / 3, 2 / 3, 2])
    assert votes[0] == pytest.approx(1, abs=1e-4)
