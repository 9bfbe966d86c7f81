"""The phrases that a run gathers evidence for, in shards of whole source words."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from mingci.arrays import Flags
from mingci.metaphor.parsing import PARTS, parse

PHRASES = pa.schema(
    [
        *PARTS,
        ("written", pa.string()),
        ("occurrences", pa.int64()),
        # Members make the clusters. Other phrases only join them, and affect no other verdict.
        ("is_member", pa.bool_()),
        ("is_reported", pa.bool_()),
    ]
)
KEY = ["phrase", "source_word"]

_SHARD_PHRASES = 100_000


def list_phrases(
    candidates: pa.Table,
    guests: pa.Table,
    *,
    reported: pa.Table | None = None,
    reported_heads: Sequence[str] = (),
) -> pa.Table:
    """The candidates and their source words as members, and the `guests` that are not among them.

    Verdicts are reported for the `reported` phrases, and for the candidates of `reported_heads`.
    """
    heads = pc.unique(candidates["source_word"])
    is_wanted = pc.is_in(candidates["source_word"], pa.array(reported_heads, pa.string()))
    # 艾滋病毒 ends in both 病毒 and 毒. Its one verdict goes with the longer.
    longest_first = np.argsort(-pc.utf8_length(candidates["source_word"]).to_numpy(), kind="stable")
    wanted = longest_first[is_wanted.to_numpy()[longest_first]]
    texts = candidates["phrase"].take(wanted).combine_chunks()
    is_reported = np.zeros(len(candidates), bool)
    is_reported[wanted[pc.index_in(texts, texts).to_numpy()]] = True
    asked = guests.slice(0, 0) if reported is None else reported
    parts = [
        _flagged(asked, is_member=False, is_reported=True),
        _flagged(candidates, is_member=True, is_reported=is_reported),
        _flagged(pa.table(dict.fromkeys([*KEY, "written"], heads)), is_member=True),
        _flagged(guests, is_member=False),
    ]
    totals = [
        ("written", "first"),
        ("occurrences", "max"),
        ("is_member", "any"),
        ("is_reported", "any"),
    ]
    table = pa.concat_tables(parts).group_by(KEY, use_threads=False).aggregate(totals)
    table = table.sort_by([("source_word", "ascending"), ("phrase", "ascending")])
    parsed = parse(table["phrase"].to_pylist(), table["source_word"].to_pylist())
    extras = (table[f"{name}_{how}"] for name, how in totals)
    return pa.table([*parsed.columns, *extras], schema=PHRASES)


def shard_phrases(phrases: pa.Table) -> Iterator[pa.Table]:
    """A power of two of shards, so that their number seldom changes as a corpus grows."""
    count = 1 << (len(phrases) // _SHARD_PHRASES).bit_length()
    heads = phrases["source_word"].combine_chunks().dictionary_encode()
    hashes = [xxhash.xxh32_intdigest(head.encode()) for head in heads.dictionary.to_pylist()]
    shards = np.array(hashes, np.int64)[heads.indices.to_numpy()] % count
    for shard in range(count):
        yield phrases.filter(shards == shard)


def rows_of(wanted: pa.Table, table: pa.Table) -> pa.ChunkedArray:
    """For each row of `wanted`, the row of `table` with its phrase and source word, or null."""
    keys = (
        pc.binary_join_element_wise(*each.select(KEY).columns, "\0") for each in (wanted, table)
    )
    return pc.index_in(*keys)


def _flagged(table: pa.Table, *, is_member: bool, is_reported: bool | Flags = False) -> pa.Table:
    has_counts = "occurrences" in table.column_names
    columns = {name: table[name] for name in (*KEY, "written")}
    columns["occurrences"] = table["occurrences"] if has_counts else np.zeros(len(table), np.int64)
    columns["is_member"] = np.full(len(table), is_member)
    columns["is_reported"] = np.full(len(table), is_reported)
    return pa.table(columns)
