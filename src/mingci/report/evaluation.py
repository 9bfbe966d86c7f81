"""The page of `evaluate`: scores, precision-recall curves and the worst errors."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sklearn.metrics import precision_recall_curve

from mingci.evaluation.metrics import score_label, valid_rows, worst_errors
from mingci.report.page import render

_ERRORS = 40
_POINTS = 200


def evaluation_page(predictions: pa.Table, metrics: pa.Table, cluster_quality: pa.Table) -> str:
    def of(classifier: str, features: str, source_words: str) -> pa.Table:
        return predictions.filter(
            (pc.field("classifier") == classifier)
            & (pc.field("features") == features)
            & (pc.field("source_words") == source_words)
            & ~pc.field("is_corrected")
        )

    curves = {
        f"{name}, {regime} source words": _curve(valid_rows(of(classifier, features, regime)))
        for name, classifier, features in (("full", "full", "all"), ("paper", "svm", "c"))
        for regime in ("seen", "unseen")
    }
    full = of("full", "all", "unseen")
    return render(
        "evaluation.html",
        metrics=metrics.to_pylist(),
        quality=cluster_quality.to_pylist()[0],
        curves=curves,
        labels={label: score_label(full, label) for label in pc.unique(full["truth"]).to_pylist()},
        errors=worst_errors(full, _ERRORS).to_pylist(),
    )


def _curve(predictions: pa.Table) -> list[tuple[float, float]]:
    """Points of (recall, precision)."""
    truth = pc.equal(predictions["truth"], "metaphor").to_numpy()
    precision, recall, _ = precision_recall_curve(truth, predictions["score"].to_numpy())
    picks = np.unique(np.linspace(0, len(recall) - 1, _POINTS).astype(int))
    return list(zip(recall[picks].tolist(), precision[picks].tolist(), strict=True))
