import pyarrow as pa
import pytest

from mingci.evaluation.metrics import score_clusters, score_label, worst_errors

M, L = "metaphor", "literal"
PREDICTIONS = pa.table(
    {
        "source_word": list("aabbcc"),
        "truth": [M, M, M, M, L, L],
        "label": [M, M, L, L, M, L],
        "score": [0.9, 0.8, 0.4, 0.1, 0.7, 0.2],
    }
)


def test_precision_recall_and_f1():
    scores = score_label(PREDICTIONS)
    assert [scores[name] for name in ("precision", "recall", "f1")] == [0.6667, 0.5, 0.5714]
    assert scores["f1_low"] < scores["f1"] < scores["f1_high"]


def test_the_most_confident_errors_come_first():
    assert worst_errors(PREDICTIONS, 2)["score"].to_pylist() == [0.1, 0.7]


def test_purity_and_entropy_count_clusters_of_over_five():
    clusters = pa.chunked_array([[0] * 6 + [1] * 6 + [2] * 5 + [None]])
    labels = pa.chunked_array([[M] * 6 + [M, L] * 3 + [L] * 6])
    expected = {"clusters": 2, "phrases": 12, "purity": 0.75, "entropy": 0.5}
    assert score_clusters(clusters, labels).to_pylist() == [pytest.approx(expected)]
