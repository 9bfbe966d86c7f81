from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.cluster import BisectingKMeans, KMeans
from sklearn.preprocessing import normalize
from sklearn.utils.estimator_checks import check_estimator

from mingci.concepts.bisection import RepeatedBisection, merges


def plain_i2(rows, labels):
    return sum(np.linalg.norm(rows[labels == label].sum(axis=0)) for label in set(labels) - {-1})


def topical_rows(count, seed=0):
    random = np.random.default_rng(seed)
    topics = random.dirichlet(np.full(40, 0.1), 12)
    return normalize([random.multinomial(6, topic) for topic in random.choice(topics, count)])


def test_is_a_scikit_learn_estimator():
    check_estimator(RepeatedBisection(3, n_init=2), on_skip=None)


@pytest.mark.parametrize("seed", range(3))
def test_a_bisection_is_the_best_of_all_splits(seed):
    rows = topical_rows(9, seed)
    best = max(plain_i2(rows, np.array(sides)) for sides in product([0, 1], repeat=9))
    model = RepeatedBisection(2, refine=None, random_state=0).fit(rows)
    assert model.criterion_ == pytest.approx(best, rel=1e-5)


def test_refining_leaves_no_single_move_that_gains():
    rows = topical_rows(80)
    labels = RepeatedBisection(5, refine="rows", random_state=0).fit_predict(rows)
    reached = plain_i2(rows, labels)
    for row, label in product(range(80), range(5)):
        assert plain_i2(rows, np.where(np.arange(80) == row, label, labels)) < reached + 1e-4


@pytest.mark.parametrize("rival", [KMeans, BisectingKMeans])
def test_i2_is_no_lower_than_scikit_learns(rival):
    rows = topical_rows(1200)
    theirs = rival(15, n_init=10, random_state=0).fit_predict(rows)
    assert RepeatedBisection(15, random_state=0).fit(rows).criterion_ >= plain_i2(rows, theirs)


def test_merges_equal_a_plain_search():
    sums = np.random.default_rng(0).normal(size=(8, 5))
    left = dict(enumerate(sums))
    for kept, gone, loss in merges(sums):
        losses = {
            (a, b): np.linalg.norm([left[a], left[b], left[a] + left[b]], axis=1) @ [1, 1, -1]
            for a, b in combinations(left, 2)
        }
        assert (kept, gone) == min(losses, key=losses.get)
        assert loss == pytest.approx(losses[kept, gone])
        left[kept] = left[kept] + left.pop(gone)
    assert len(left) == 1


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    arrays(np.int8, st.tuples(st.integers(1, 12), st.just(3)), elements=st.integers(-1, 1)),
    st.integers(1, 8),
    st.sampled_from([None, "rows", "clusters"]),
)
def test_every_cluster_is_used_and_zero_rows_are_unassigned(rows, count, refine):
    model = RepeatedBisection(count, refine=refine, random_state=0)
    if count > rows.any(axis=1).sum():
        with pytest.raises(ValueError, match="n_clusters"):
            model.fit(rows)
        return
    labels = model.fit_predict(rows)
    assert np.array_equal(labels >= 0, rows.any(axis=1))
    assert set(labels) - {-1} == set(range(count))
    assert model.criterion_ == pytest.approx(plain_i2(normalize(rows), labels), abs=1e-4)
