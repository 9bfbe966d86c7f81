from math import log

import numpy as np
import pyarrow as pa
import pytest

from mingci.concepts.counts import choose_nouns, count_pairs, with_compounds
from mingci.concepts.dictionary import dictionary_of
from mingci.concepts.weights import information_load, weigh
from mingci.errors import MingciError

PAIRS = pa.table(
    {
        "noun": ["教官"] * 4 + ["汽车", "车"],
        "measure_word": ["位"] * 4 + ["辆", "辆"],
        "compound": [None] * 5 + ["火星车"],
    }
)
COUNTS = count_pairs(PAIRS, dictionary_of([("教官", "位"), ("教官", "名"), ("学生", "名")]))


def weights_of(nouns, method):
    rows = weigh(COUNTS, nouns, method=method).to_pylist()
    return {row["measure_word"] + row["noun"]: row["weight"] for row in rows}


def test_table_4():
    printed = [6.7742, 6.0811, 4.9825, 4.1352, 3.6387, 2.8824, 2.2203]
    loads = information_load(875, np.array([1, 2, 6, 14, 23, 49, 95]))
    assert loads == pytest.approx(printed, abs=5e-5)


def test_listed_and_attested_pairs_stay_apart():
    rows = {
        (r["measure_word"], r["noun"]): (r["count"], r["is_listed"]) for r in COUNTS.to_pylist()
    }
    assert rows["位", "教官"] == (4, True)
    assert rows["名", "教官"] == (0, True)
    assert rows["辆", "汽车"] == (1, False)


def test_mf_il_with_smoothing():
    assert weights_of(["教官", "学生", "汽車", "卡车"], "paper") == pytest.approx(
        {"位教官": log(4), "名教官": 0.625 * log(2), "名学生": log(2), "辆汽車": log(4)}
    )


def test_full_backs_off_to_the_last_character():
    assert set(weights_of(["卡车", "法官", "饕餮"], "full")) == {"辆卡车", "位法官", "名法官"}


def test_a_noun_that_was_cut_in_two_is_counted():
    counts = count_pairs(with_compounds(PAIRS, ["火星车"]), {})
    assert choose_nouns(counts, ["火星车", "车", "船"])["pairs"].to_pylist() == [1, 1, 0]


def test_default_nouns_are_the_attested_ones():
    assert choose_nouns(COUNTS, None)["noun"].to_pylist() == ["教官", "汽车", "车"]
    with pytest.raises(MingciError, match="no measure word"):
        choose_nouns(count_pairs(PAIRS[:0], dictionary_of([("学生", "名")])), None)
