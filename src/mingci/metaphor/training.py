"""Training the model of a run."""

import numpy as np
import pyarrow as pa

from mingci.errors import MingciError
from mingci.metaphor.features import Evidence
from mingci.metaphor.full import FullModel
from mingci.metaphor.labels import has_both_classes, label_ids
from mingci.metaphor.models import Model, starter_model
from mingci.metaphor.paper import PaperModel
from mingci.settings import Method


def train_model(evidence: Evidence, labels: pa.Table, *, method: Method, seed: int) -> Model:
    """From these labels alone. `evidence` has a row for each."""
    evidence, labels = usable(evidence, labels)
    ids = label_ids(labels["label"])
    if not has_both_classes(labels):
        raise MingciError(
            "Too few labelled phrases have a modifier and end in their source word; "
            "check the source_word column, and label both metaphors and literal phrases."
        )
    if method == "paper":
        return PaperModel.train(evidence, ids, seed=seed)
    return FullModel.train(evidence, ids, seed=seed).with_corpus(evidence, ids, seed=seed)


def extend_starter(evidence: Evidence, labels: pa.Table, *, seed: int) -> Model:
    """The starter networks, with the user's corrections and a judge trained on this corpus.

    They learned from the starter labels in far more text than most users have, so training them
    again here would lose accuracy.
    """
    evidence, labels = usable(evidence, labels)
    ids, corrected = label_ids(labels["label"]), np.flatnonzero(labels["is_correction"])
    model = starter_model().with_precedents(evidence.table.take(corrected), ids[corrected])
    return model.with_corpus(evidence, ids, seed=seed)


def usable(evidence: Evidence, labels: pa.Table) -> tuple[Evidence, pa.Table]:
    """The rows that are a modifier and a source word, each in its own sentence if it has one."""
    rows = np.flatnonzero(evidence.is_phrase)
    labels = labels.take(rows)
    return evidence.take(rows).in_sentences(labels["sentence"]), labels
