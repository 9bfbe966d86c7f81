"""Scores of predictions and of clusters."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.stats import entropy

from mingci.arrays import Floats
from mingci.evaluation.experiments import EXPERIMENT
from mingci.metaphor.labels import label_ids
from mingci.metaphor.verdicts import INVALID, METAPHOR

_SCORES = ("precision", "recall", "f1", "f1_low", "f1_high")
METRICS = pa.schema([*EXPERIMENT, ("phrases", pa.int64()), *((s, pa.float64()) for s in _SCORES)])
CLUSTER_QUALITY = pa.schema(
    [
        ("clusters", pa.int64()),
        ("phrases", pa.int64()),
        ("purity", pa.float64()),
        ("entropy", pa.float64()),
    ]
)

_RESAMPLES = 1000
_MIN_CLUSTER = 5


def valid_rows(predictions: pa.Table) -> pa.Table:
    return predictions.filter(pc.not_equal(predictions["truth"], "invalid"))


def score_label(predictions: pa.Table, label: str = "metaphor") -> dict[str, float]:
    """Precision, recall and F1, with a 95% interval from resampling whole source words."""
    is_true, is_said = (
        pc.equal(predictions[name], label).to_numpy() for name in ("truth", "label")
    )
    heads = predictions["source_word"].combine_chunks().dictionary_encode().indices.to_numpy()
    counts = np.array([np.bincount(heads, each) for each in (is_true & is_said, is_said, is_true)])
    size = counts.shape[1]
    draws = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), _RESAMPLES)
    interval = np.quantile(_precision_recall_f1(counts @ draws.T)[2], [0.025, 0.975])
    scores = [*_precision_recall_f1(counts.sum(axis=1)), *interval]
    return {name: round(float(score), 4) for name, score in zip(_SCORES, scores, strict=True)}


def score_experiments(predictions: list[pa.Table]) -> pa.Table:
    """The F1 of metaphor over the rows whose true label is not invalid."""
    rows = []
    for table in map(valid_rows, predictions):
        for is_corrected in pc.unique(table["is_corrected"]).to_pylist():
            own = table.filter(pc.equal(table["is_corrected"], is_corrected))
            [names] = own.select(EXPERIMENT.names).slice(0, 1).to_pylist()
            rows.append({**names, "phrases": len(own), **score_label(own)})
    return pa.Table.from_pylist(rows, METRICS)


def score_clusters(clusters: pa.ChunkedArray, labels: pa.ChunkedArray) -> pa.Table:
    """Purity and entropy in bits, weighted by size, of clusters with over five labelled phrases."""
    ids, cluster = label_ids(labels), clusters.fill_null(-1).to_numpy()
    keep = (cluster >= 0) & (ids != INVALID)
    counts = np.zeros((cluster.max(initial=0) + 1, 2))
    np.add.at(counts, (cluster[keep], (ids[keep] == METAPHOR).astype(int)), 1)
    counts = counts[counts.sum(axis=1) > _MIN_CLUSTER]
    row = {"clusters": len(counts), "phrases": int(total := counts.sum())}
    if total:
        row["purity"] = counts.max(axis=1).sum() / total
        row["entropy"] = entropy(counts, base=2, axis=1) @ counts.sum(axis=1) / total
    return pa.Table.from_pylist([row], CLUSTER_QUALITY)


def worst_errors(predictions: pa.Table, count: int) -> pa.Table:
    """The wrong verdicts on metaphor that were given with most confidence."""
    table = valid_rows(predictions)
    is_true, is_said = (pc.equal(table[name], "metaphor").to_numpy() for name in ("truth", "label"))
    wrong = np.flatnonzero(is_true != is_said)
    distances = np.abs(is_true - table["score"].to_numpy())[wrong]
    return table.take(wrong[np.argsort(-distances, kind="stable")[:count]])


def _precision_recall_f1(counts: Floats) -> tuple[Floats, Floats, Floats]:
    right, said, true = counts
    return (
        right / np.maximum(said, 1),
        right / np.maximum(true, 1),
        2 * right / np.maximum(said + true, 1),
    )
