"""Step 2: each phrase's snippets, and where the phrase stands in their tokens."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from mingci.arrays import Ints, offsets, spread
from mingci.corpus.text import TaggedText
from mingci.search.backend import Backend
from mingci.search.local import LocalBackend
from mingci.search.patterns import Patterns

SNIPPETS = pa.schema(
    [
        ("phrase_id", pa.int32()),
        # How many sentences hold the phrase, which may be more than were fetched.
        ("hits", pa.int64()),
        # A snippet of the corpus is a reference, since its tokens are known. Any other is text.
        ("corpus_shard", pa.int32()),
        ("sentence", pa.int32()),
        ("text", pa.string()),
        ("position", pa.int32()),
    ]
)


@dataclass(frozen=True)
class Mentions:
    """Phrases in one tagged text: each is the positions [start, end)."""

    text: TaggedText
    phrase_ids: Ints
    starts: Ints
    ends: Ints


def fetch_snippets(phrases: Sequence[str], backend: Backend, *, limit: int) -> pa.Table:
    if isinstance(backend, LocalBackend):
        return _references(phrases, backend, limit)
    found = backend.snippets(phrases, limit=limit)
    hits = np.array([len(each) for each in found], np.int64)
    full = np.flatnonzero(hits == limit)
    hits[full] = np.maximum(backend.counts([phrases[row] for row in full.tolist()]), limit)
    return text_snippets(phrases, found, hits)


def text_snippets(phrases: Sequence[str], found: Sequence[Sequence[str]], hits: Ints) -> pa.Table:
    """Normalised texts as snippets. One that lacks its phrase is no snippet of it."""
    rows = [
        (row, text, text.find(phrase))
        for row, (phrase, texts) in enumerate(zip(phrases, found, strict=True))
        for text in texts
        if phrase and phrase in text
    ]
    ids, texts, positions = ([row[column] for row in rows] for column in range(3))
    nulls = pa.nulls(len(rows), pa.int32())
    hits = hits[np.array(ids, np.int64)]
    return pa.table([ids, hits, nulls, nulls, texts, positions], schema=SNIPPETS)


def hit_counts(snippets: pa.Table, phrase_count: int) -> Ints:
    hits = np.zeros(phrase_count, np.int64)
    hits[snippets["phrase_id"].to_numpy()] = snippets["hits"].to_numpy()
    return hits


def mentions(
    phrases: Sequence[str],
    snippets: pa.Table,
    backend: Backend | None = None,
    *,
    user_words: Sequence[str] = (),
) -> Iterator[Mentions]:
    lengths = np.fromiter(map(len, phrases), np.int64, len(phrases))
    ids, positions = snippets["phrase_id"].to_numpy(), snippets["position"].to_numpy()
    shards = snippets["corpus_shard"].fill_null(-1).to_numpy()
    for number in np.unique(shards).tolist():
        rows = np.flatnonzero(shards == number)
        if number >= 0 and isinstance(backend, LocalBackend):
            # In the order of the text, tokens are found several times as fast.
            rows = rows[np.argsort(positions[rows])]
            text, starts = backend.shards[number].text, positions[rows]
        else:
            distinct = snippets["text"].take(rows).combine_chunks().dictionary_encode()
            text = TaggedText.from_sentences(distinct.dictionary.to_pylist(), user_words=user_words)
            starts = text.sentence_starts[distinct.indices.to_numpy()] + positions[rows]
        yield Mentions(text, ids[rows], starts, starts + lengths[ids[rows]])


def _references(phrases: Sequence[str], corpus: LocalBackend, limit: int) -> pa.Table:
    patterns = Patterns(phrases)
    sample = corpus.sample(patterns, limit=limit)
    bounds = offsets(np.minimum(sample.totals, limit))
    ids, rows = spread(bounds[patterns.ids], bounds[patterns.ids + 1])
    columns = [
        ids,
        sample.totals[patterns.ids[ids]],
        sample.shards[rows],
        sample.sentences[rows],
        pa.nulls(len(ids), pa.string()),
        sample.positions[rows],
    ]
    return pa.table(columns, schema=SNIPPETS)
