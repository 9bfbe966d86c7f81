"""Searching as a reader does: every occurrence of a query, with its sentence and document."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from mingci.arrays import Ints, starts_run
from mingci.corpus.characters import normalise
from mingci.corpus.text import TaggedText
from mingci.errors import MingciError
from mingci.search.local import LocalBackend
from mingci.search.patterns import Patterns
from mingci.search.saved import SavedCorpus
from mingci.search.shard import Shard
from mingci.search.suffixes import Locator

LINES = pa.schema(
    dict.fromkeys(["left", "match", "right", "source", "document", "title"], pa.string())
)


def query_pieces(query: str) -> list[str]:
    """The literal parts of a query, between which `*` stands for a gap."""
    [plain] = normalise([query.replace("＊", "*")])
    pieces = plain.strip().rstrip("*").split("*")
    if not all(pieces):
        raise MingciError("A query needs characters before each *, as in 沙漠的*温度.")
    return pieces


def count_matches(corpus: LocalBackend, query: str) -> int:
    """The number of places where a match starts, repeated sentences included."""
    return sum(len(starts) for _, _, starts, _ in _matches(corpus, query))


def concordance_lines(corpus: SavedCorpus, query: str, *, limit: int, width: int = 30) -> pa.Table:
    """The first matches, as they were written, with `width` characters of their sentence."""
    tables = [LINES.empty_table()]
    for number, shard, starts, ends in _matches(corpus.open(), query):
        tables.append(lines_at(corpus, number, shard.text, starts[:limit], ends[:limit], width))
        if (limit := limit - len(starts)) <= 0:
            break
    return pa.concat_tables(tables)


def lines_at(
    corpus: SavedCorpus, number: int, text: TaggedText, starts: Ints, ends: Ints, width: int
) -> pa.Table:
    """LINES for spans of `text`, which is that of shard `number`."""
    sentences = text.sentence_at(starts)
    firsts = np.maximum(text.sentence_starts[sentences], starts - width)
    lasts = np.minimum(text.sentence_starts[sentences + 1] - 1, ends + width)
    spans = ((firsts, starts), (starts, ends), (ends, lasts))
    rows = corpus.sentences[number].read(["document"])["document"].take(sentences)
    documents = corpus.documents[number].read(["source", "id", "title"]).take(rows)
    columns = [*(text.strings(*span, as_written=True) for span in spans), *documents.columns]
    return pa.table(columns, schema=LINES)


def _matches(corpus: LocalBackend, query: str) -> Iterator[tuple[int, Shard, Ints, Ints]]:
    """For each shard that has any: its number, itself, and each start with its nearest end."""
    first, *rest = (Patterns([piece]) for piece in query_pieces(query))
    locator = Locator(first)
    for number, shard in enumerate(corpus.shards):
        _, starts = shard.locate(locator)
        ends = starts + first.lengths[0]
        for piece in rest:
            rows, _, positions = shard.match_after_gap(piece, ends)
            spans = np.unique(starts[rows] << 32 | positions + piece.lengths[0])
            starts, ends = spans >> 32, spans & 0xFFFFFFFF
        if len(starts):
            is_first = starts_run(starts)
            yield number, shard, starts[is_first], ends[is_first]
