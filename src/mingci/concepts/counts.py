"""How often each noun takes each measure word, and which nouns to cluster."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.concepts.dictionary import Dictionary
from mingci.corpus.characters import normalise
from mingci.errors import MingciError

COUNTS = pa.schema(
    [
        ("noun", pa.string()),
        ("measure_word", pa.string()),
        ("count", pa.int64()),
        ("is_listed", pa.bool_()),
    ]
)
NOUNS = pa.schema([("noun", pa.string()), ("pairs", pa.int64()), ("is_listed", pa.bool_())])

FREQUENT_NOUNS = 1000
_KEYS = ["noun", "measure_word"]


def with_compounds(pairs: pa.Table, nouns: Sequence[str]) -> pa.Table:
    """The pairs, and once more under its own name each compound that is one of the nouns."""
    wanted = pairs.filter(pc.is_in(pairs["compound"], pa.array(normalise(nouns), pa.string())))
    return pa.concat_tables([pairs, wanted.set_column(0, "noun", wanted["compound"])])


def count_pairs(pairs: pa.Table, dictionary: Dictionary) -> pa.Table:
    """Every pair that is attested or listed, sorted. One that is only listed has the count 0."""
    attested = pairs.group_by(_KEYS, use_threads=False).aggregate([([], "count_all")])
    nouns = [noun for noun, listed in dictionary.items() for _ in listed]
    words = [word for listed in dictionary.values() for word in listed]
    parts = [
        [*(attested[name] for name in (*_KEYS, "count_all")), np.zeros(len(attested), bool)],
        [nouns, words, np.zeros(len(nouns), np.int64), np.ones(len(nouns), bool)],
    ]
    both = pa.concat_tables([pa.table(columns, schema=COUNTS) for columns in parts])
    return _totals(both, _KEYS).sort_by([(key, "ascending") for key in _KEYS])


def choose_nouns(counts: pa.Table, nouns: Sequence[str] | None) -> pa.Table:
    """The given nouns, or else those with the most pairs, each with the evidence there is."""
    totals = _totals(counts, ["noun"]).rename_columns(NOUNS.names)
    if nouns is None:
        attested = totals.filter(pc.greater(totals["pairs"], 0))
        if not len(attested):
            raise MingciError("The corpus has no measure word before a noun; give more text.")
        return attested.sort_by([("pairs", "descending"), ("noun", "ascending")])[:FREQUENT_NOUNS]
    found = totals.take(pc.index_in(pa.array(normalise(nouns), pa.string()), totals["noun"]))
    columns = [nouns, found["pairs"].fill_null(0), found["is_listed"].fill_null(False)]
    return pa.table(columns, schema=NOUNS)


def _totals(counts: pa.Table, keys: list[str]) -> pa.Table:
    groups = counts.group_by(keys, use_threads=False)
    totals = groups.aggregate([("count", "sum"), ("is_listed", "any")])
    return totals.rename_columns({"count_sum": "count", "is_listed_any": "is_listed"})
