"""The labelled phrases that a model learns from."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.arrays import Ints
from mingci.errors import MingciError
from mingci.metaphor.asked import ASKED, prepare_asked
from mingci.metaphor.verdicts import LABELS
from mingci.resources import RESOURCES
from mingci.resources.tables import read_tsv
from mingci.tables.inputs import read_labels

STARTER_SOURCES = RESOURCES / "sources.txt"
LABELLED = ASKED.append(pa.field("label", pa.string()))


def prepare_labels(table: pa.Table) -> pa.Table:
    """A table with `phrase` and `label`, and perhaps `source_word` and `sentence`, as LABELLED."""
    return prepare_asked(table).append_column("label", table["label"].cast(pa.string()))


def load_labels(path: Path) -> pa.Table:
    labels = prepare_labels(read_labels(path))
    if not has_both_classes(labels):
        raise MingciError(
            f"{path} has labels of one class at most, and training needs two; "
            "label both metaphors and literal phrases."
        )
    return labels


def starter_labels() -> pa.Table:
    """Phrases drawn at random from the reference corpus. The starter model has learned more."""
    files = sorted(RESOURCES.glob("labels*.tsv"))
    return pa.concat_tables([prepare_labels(read_tsv(path)) for path in files])


def starter_source_words() -> list[str]:
    return STARTER_SOURCES.read_text("utf-8").split()


def source_words_of(labels: pa.Table) -> list[str]:
    """The heads that have a metaphor."""
    metaphors = labels.filter(pc.equal(labels["label"], "metaphor"))
    return sorted(filter(None, pc.unique(metaphors["source_word"]).to_pylist()))


def label_ids(labels: pa.ChunkedArray) -> Ints:
    ids: Ints = pc.index_in(labels, pa.array(LABELS)).to_numpy().astype(np.int64)
    return ids


def has_both_classes(labels: pa.Table) -> bool:
    present = set(pc.unique(labels["label"]).to_pylist())
    return "metaphor" in present and bool(present & {"literal", "name"})
