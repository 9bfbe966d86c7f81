"""Packing small files and cutting large ones into shards of tens of megabytes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.corpus.documents import DOCUMENTS
from mingci.corpus.sentences import STOPS

PIECES = DOCUMENTS.append(pa.field("offset", pa.int64()))
"""A document, or a piece of a very long one that starts `offset` characters into it."""

PACK_BYTES = 16_000_000
SHARD_CHARACTERS = 5_000_000
_PIECE_CHARACTERS = 1_000_000
_MAX_SMALL_PACKS = 8


def pack_files(sizes: Mapping[str, int], earlier: Sequence[list[str]] = ()) -> list[list[str]]:
    """Group files, given as id and size. An earlier pack stands if all its files are unchanged.

    New files thus disturb no old pack, until so many small packs have gathered that they merge.
    """
    packs: list[list[str]] = []
    unplaced = set(sizes)
    for pack in earlier:
        if unplaced.issuperset(pack):
            packs.append(pack)
            unplaced.difference_update(pack)
    small = [pack for pack in packs if sum(sizes[file] for file in pack) < PACK_BYTES // 4]
    if unplaced and len(small) >= _MAX_SMALL_PACKS:
        packs = [pack for pack in packs if pack not in small]
        unplaced.update(*small)
    room = -1
    for file, size in sizes.items():
        if file in unplaced:
            if size > room:
                packs.append([])
                room = PACK_BYTES
            packs[-1].append(file)
            room -= size
    return packs


def cut_shards(batches: Iterable[pa.Table], *, parts: int = 1) -> Iterator[pa.Table]:
    """Documents as tables of PIECES, of which `parts` together have about SHARD_CHARACTERS."""
    held: list[pa.Table] = []
    room = size = SHARD_CHARACTERS // parts
    for table in (piece for batch in batches for piece in _pieces(batch)):
        while len(table):
            sizes = np.cumsum(pc.utf8_length(table["text"]).to_numpy() + 1)
            count = min(int(np.searchsorted(sizes, room)) + 1, len(table))
            held.append(table.slice(0, count))
            table, room = table.slice(count), room - sizes[count - 1]
            if room <= 0:
                yield pa.concat_tables(held).combine_chunks()
                held, room = [], size
    if held:
        yield pa.concat_tables(held).combine_chunks()


def _pieces(batch: pa.Table) -> Iterator[pa.Table]:
    batch = batch.append_column(PIECES.field("offset"), [np.zeros(len(batch), np.int64)])
    done = 0
    for row in np.flatnonzero(pc.utf8_length(batch["text"]).to_numpy() > _PIECE_CHARACTERS):
        yield batch.slice(done, row - done)
        yield from _cut_document(batch.slice(row, 1))
        done = int(row) + 1
    yield batch.slice(done)


def _cut_document(table: pa.Table) -> Iterator[pa.Table]:
    [document] = table.to_pylist()
    text, start = document["text"], 0
    while start < len(text):
        end = start + _PIECE_CHARACTERS
        if end < len(text):
            for marks in (STOPS, "\n，,"):
                if (last := max(text.rfind(mark, end - 10_000, end) for mark in marks)) > 0:
                    end = last + 1
                    break
        piece = document | {"text": text[start:end], "offset": start}
        if (starts := document["token_starts"]) is not None:
            first, after = np.searchsorted(starts, [start + 1, end])
            piece["token_starts"] = [max(each - start, 0) for each in starts[first - 1 : after]]
            piece["tags"] = document["tags"][first - 1 : after]
        yield pa.Table.from_pylist([piece], PIECES)
        start = end
