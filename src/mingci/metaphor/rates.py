"""Metaphors per 10,000 words, by file, folder and every metadata column."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.arrays import Ints, spread
from mingci.metaphor.occurrences import Finder
from mingci.search.saved import SavedCorpus
from mingci.search.shard import Shard

_COUNTS = ["documents", "words", "metaphors"]
_GROUPS = pa.schema(
    [("by", pa.string()), ("value", pa.string()), *((name, pa.int64()) for name in _COUNTS)]
)
RATES = _GROUPS.append(pa.field("per_10000_words", pa.float64()))
"""`value` is null for the documents that have none, so each grouping adds up to the corpus."""

WHOLE = "corpus"
_DATE = r"^(?P<year>[12]\d{3})[-/.年](?P<month>1[0-2]|0?[1-9])(?:[-/.月]|$)"


def metaphor_rates(corpus: SavedCorpus, verdicts: pa.Table) -> pa.Table:
    """RATES. Every occurrence counts, in repeated sentences too. Punctuation is no word."""
    finder = Finder(verdicts.filter(pc.field("label") == "metaphor")["normalised"].to_pylist())
    files, columns = [], []
    for number, shard in enumerate(corpus.open().shards):
        documents = corpus.documents[number].read(["source", "metadata", "offset"])
        owners = corpus.sentences[number].read(["document"])["document"].to_numpy()
        # A very long document comes in pieces, and only its first has offset 0.
        is_first = documents["offset"].to_numpy() == 0
        counts = np.stack([is_first, *_count(shard, finder, owners, len(documents))])
        files.append(_add_up("file", documents["source"], counts))
        metadata = documents["metadata"].combine_chunks()
        bounds = metadata.offsets.to_numpy()
        rows = spread(bounds[:-1], bounds[1:])[0]
        columns.append(_add_up(metadata.keys, metadata.items, counts[:, rows]))

    by_file, by_column = _merge(files), _merge(columns)
    is_taken = pc.is_in(by_column["by"], pa.array([WHOLE, "file", "folder"]))
    names = pc.if_else(is_taken, pc.utf8_replace_slice(by_column["by"], 0, 0, "input_"), None)
    by_column = by_column.set_column(0, "by", pc.coalesce(names, by_column["by"]))
    whole = _regroup(by_file, WHOLE, "all")
    folders = pc.extract_regex(by_file["value"], "(?s)^(?P<folder>.*)/")
    groups = [whole, by_file, _regroup(by_file, "folder", pc.struct_field(folders, 0))]
    for name in sorted(by_column["by"].unique().to_pylist()):
        given = by_column.filter(pc.field("by") == name)
        rest = _counts_of(whole) - _counts_of(given).sum(axis=1, keepdims=True)
        if rest.any():
            given = pa.concat_tables([given, _add_up(name, pa.nulls(1, pa.string()), rest)])
        groups += [given, *_by_date(given, name)]
    table = pa.concat_tables([group.sort_by("value") for group in groups])
    _, words, metaphors = _counts_of(table)
    rates = pa.array(np.round(10_000 * metaphors / np.maximum(words, 1), 2), mask=words == 0)
    return table.append_column(RATES.field(-1), rates)


def _count(shard: Shard, finder: Finder, owners: Ints, size: int) -> tuple[Ints, Ints]:
    """The words and the metaphors of each document. `owners` has that of each sentence."""
    text = shard.text
    starts = text.sentence_starts[np.searchsorted(owners, np.arange(size + 1))]
    marks = np.flatnonzero(text.has_form(r"[^\p{L}\p{N}]*")[text.token_words])
    tokens = np.searchsorted(text.token_starts, starts)
    words = tokens - np.searchsorted(marks, tokens)
    return np.diff(words), np.diff(np.searchsorted(finder.find(shard)[2], starts))


def _by_date(groups: pa.Table, name: str) -> Iterator[pa.Table]:
    dates = pc.extract_regex(groups["value"], _DATE)
    if dates.null_count <= len(dates) / 2:
        year, month = pc.struct_field(dates, "year"), pc.struct_field(dates, "month")
        yield _regroup(groups, f"{name}_year", year)
        months = pc.binary_join_element_wise(year, pc.utf8_lpad(month, 2, "0"), "-")
        yield _regroup(groups, f"{name}_month", months)


def _regroup(groups: pa.Table, by: str, values: pa.ChunkedArray | str) -> pa.Table:
    return _add_up(by, values, _counts_of(groups))


def _counts_of(groups: pa.Table) -> Ints:
    return np.stack([groups[name].to_numpy() for name in _COUNTS])


def _add_up(by: pa.Array | str, values: pa.Array | str, counts: Ints) -> pa.Table:
    keys = (pa.repeat(k, counts.shape[1]) if isinstance(k, str) else k for k in (by, values))
    return _merge([pa.table([*keys, *counts], schema=_GROUPS)])


def _merge(tables: list[pa.Table]) -> pa.Table:
    grouped = pa.concat_tables(tables).group_by(["by", "value"], use_threads=False)
    return grouped.aggregate([(name, "sum") for name in _COUNTS]).rename_columns(_GROUPS.names)
