"""The labels that the starter model learns from. docs/model-card.md says how each file was made."""

from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.lexicon import load_lexicon
from mingci.metaphor.labels import load_labels, prepare_labels, source_words_of, starter_labels
from mingci.resources import RESOURCES
from mingci.resources.tables import read_tsv

_HERE = Path(__file__).parent
_MIN_METAPHORS = 3
_MIN_SHARE = 0.25


def training_labels() -> pa.Table:
    """LABELLED, and `is_typical` for the phrases that were drawn at random."""
    typical = starter_labels()
    picked = [
        _load_grouped(_HERE / "labels-mined.tsv"),
        _load_grouped(_HERE / "labels-bare.tsv"),
        load_labels(_HERE / "labels-sentences.tsv"),
    ]
    labels = pa.concat_tables([typical, *picked])
    return labels.append_column("is_typical", [np.arange(len(labels)) < len(typical)])


def choose_source_words(labels: pa.Table) -> list[str]:
    """Heads with a metaphor in labels.tsv, and concrete nouns with many among these labels."""
    valid = labels.filter(pc.field("label") != "invalid")
    phrases = Counter(valid["source_word"].to_pylist())
    metaphors = Counter(valid.filter(pc.field("label") == "metaphor")["source_word"].to_pylist())
    frequent = (
        head
        for head, count in metaphors.items()
        if count >= max(_MIN_METAPHORS, _MIN_SHARE * phrases[head])
    )
    listed = source_words_of(load_labels(RESOURCES / "labels.tsv"))
    return sorted({*listed, *filter(load_lexicon().is_concrete, frequent)})


def _load_grouped(path: Path) -> pa.Table:
    """A line has a source word, a label, and what precedes the word in each such phrase."""
    rows = [
        {"phrase": modifier + line["source_word"], **line}
        for line in read_tsv(path).to_pylist()
        for modifier in line.pop("modifiers").split()
    ]
    return prepare_labels(pa.Table.from_pylist(rows))
