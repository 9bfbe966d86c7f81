from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mingci.concepts.evaluation import Contingency, confuse, contingency, score

TABLE_7 = [
    [0, 0, 1, 0, 0, 0, 0, 0, 0, 80, 0],
    [0, 7, 0, 0, 0, 0, 1, 62, 0, 0, 0],
    [0, 0, 0, 0, 0, 50, 0, 0, 0, 0, 0],
    [0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 92],
    [0, 2, 0, 1, 63, 0, 0, 0, 0, 0, 0],
    [0, 0, 0, 3, 0, 1, 0, 6, 43, 0, 0],
    [0, 80, 0, 0, 0, 0, 0, 14, 0, 0, 0],
    [0, 1, 1, 3, 0, 1, 62, 0, 0, 0, 0],
    [4, 1, 65, 2, 0, 0, 1, 0, 0, 0, 0],
    [81, 2, 15, 0, 0, 37, 1, 0, 0, 0, 0],
    [7, 0, 4, 76, 2, 1, 1, 0, 0, 0, 0],
]


def test_the_papers_four_nouns():
    assert contingency(confuse([0, 1, 1, 1], "甲甲乙乙")) == (1, 2, 1, 2)


def test_table_5_gives_table_6():
    printed = {"precision": 0.7386, "recall": 0.7703, "fallout": 0.0280, "f": 0.7541}
    assert Contingency(27401, 9698, 8173, 337103).scores() == pytest.approx(printed, abs=5e-5)


def test_table_7():
    cells = [
        (i, str(j)) for i, row in enumerate(TABLE_7) for j, n in enumerate(row) for _ in range(n)
    ]
    confusion = confuse(*zip(*cells, strict=True))
    assert score(confusion)["accuracy"].to_pylist() == [754 / 875]
    assert contingency(confusion) == (27480, 9753, 8094, 337048)


def test_unassigned_nouns_are_wrong_and_unclassed_ones_left_out():
    confusion = confuse([0, 0, None, None, 0], ["树", "树", "人", "人", ""])
    assert score(confusion)["accuracy"].to_pylist() == [0.5]
    assert len(score(confuse([0], [""]))) == 0


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(st.sampled_from([None, 0, 1, 2]), st.sampled_from("人树船")), min_size=1))
def test_contingency_equals_asking_of_every_pair(nouns):
    answers = Counter(
        (x[0] is not None and x[0] == y[0], x[1] == y[1]) for x, y in combinations(nouns, 2)
    )
    plain = tuple(answers[a, b] for a in (True, False) for b in (True, False))
    assert contingency(confuse(*zip(*nouns, strict=True))) == plain
