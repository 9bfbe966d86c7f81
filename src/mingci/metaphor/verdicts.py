"""The four labels, and the verdict that a model gives a phrase."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.arrays import Flags, Floats, Ints

LABELS = ("literal", "metaphor", "name", "invalid")
LITERAL, METAPHOR, NAME, INVALID = range(len(LABELS))

JUDGEMENTS = pa.schema(
    [("label", pa.string()), ("score", pa.float64()), ("is_certain", pa.bool_())]
)
VERDICTS = pa.schema(
    [
        ("phrase", pa.string()),
        ("source_word", pa.string()),
        *JUDGEMENTS,
        ("occurrences", pa.int64()),
        ("hits", pa.int64()),
        ("normalised", pa.string()),
        ("normalised_source_word", pa.string()),
    ]
)


def judgements(labels: Ints, scores: Floats, is_certain: Flags) -> pa.Table:
    # Three places hide the last bits, in which a matrix product depends on its batch's size.
    rounded = np.round(scores.astype(np.float64), 3)
    return pa.table([pa.array(LABELS).take(labels), rounded, is_certain], schema=JUDGEMENTS)


def apply_corrections(
    judged: pa.Table, phrases: pa.ChunkedArray, corrections: pa.Table
) -> pa.Table:
    """A corrected phrase takes the user's label, with certainty. `phrases` are normalised."""
    label = corrections["label"].take(
        pc.index_in(phrases, corrections["normalised"].combine_chunks())
    )
    columns = [
        pc.coalesce(label, judged["label"]),
        pc.coalesce(pc.equal(label, "metaphor").cast(pa.float64()), judged["score"]),
        pc.or_(label.is_valid(), judged["is_certain"]),
    ]
    return pa.table(columns, schema=JUDGEMENTS)


def written_source_words(phrases: pa.Table) -> list[str]:
    """Each `source_word` in the script of its `written` phrase."""
    columns = (phrases[name].to_pylist() for name in ("phrase", "source_word", "written"))
    return [
        written[at : at + len(head)] if (at := phrase.rfind(head)) >= 0 else head
        for phrase, head, written in zip(*columns, strict=True)
    ]


def verdict_table(phrases: pa.Table, judged: pa.Table) -> pa.Table:
    """VERDICTS from the phrases' evidence and their JUDGEMENTS."""
    facts = phrases.select(["occurrences", "hits", "phrase", "source_word"])
    columns = [phrases["written"], written_source_words(phrases), *judged.columns, *facts.columns]
    return pa.table(columns, schema=VERDICTS)


def keys_of(verdicts: pa.Table) -> pa.Table:
    """The normalised `phrase` and `source_word` of VERDICTS."""
    keys = verdicts.select(["normalised", "normalised_source_word"])
    return keys.rename_columns(["phrase", "source_word"])
