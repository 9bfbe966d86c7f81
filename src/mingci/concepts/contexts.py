"""Vectors of nouns from the words around them in the user's corpus."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from mingci.arrays import Floats, Ints
from mingci.corpus.text import BOUNDARY, TaggedText
from mingci.ppmi import unit_ppmi
from mingci.search.local import LocalBackend
from mingci.search.patterns import Patterns

_SENTENCES = 300
_WINDOW = 8
_NEAR = 2
_ANYWHERE = 0
"""In place of an offset: anywhere in the window."""
_CONTEXTS = 30_000
_DIMENSIONS = 64


def context_vectors(corpus: LocalBackend, nouns: Sequence[str]) -> tuple[Floats, Floats]:
    """From the words at two positions either side, and from those of a wider window."""
    patterns = Patterns(nouns)
    sample = corpus.sample(patterns, limit=_SENTENCES)
    parts = []
    for number, shard in enumerate(corpus.shards):
        found, starts = (
            each[sample.shards == number] for each in (sample.patterns, sample.positions)
        )
        parts.append(_count_contexts(shard.text, found, starts, starts + patterns.lengths[found]))
    counts = pa.concat_tables(parts)
    words = counts["word"].combine_chunks()
    # In the order of the words, so that the result does not depend on the shards.
    ranks = pc.rank(words.dictionary).take(words.indices).to_numpy().astype(np.int64)
    rows, offsets, totals = (counts[name].to_numpy() for name in ("noun", "offset", "count"))
    columns = ranks * (2 * _NEAR + 1) + offsets
    shape = len(patterns), int(columns.max(initial=0)) + 1
    near, wide = (
        _reduce(sparse.csr_array((totals[kept], (rows[kept], columns[kept])), shape))
        for kept in (offsets != _ANYWHERE, offsets == _ANYWHERE)
    )
    return near[patterns.ids], wide[patterns.ids]


def _count_contexts(text: TaggedText, nouns: Ints, starts: Ints, ends: Ints) -> pa.Table:
    first, after = text.token_at(starts), text.token_at(ends)
    # 汽车 at the end of 公共汽车 is still a car, but 马 at the end of 罗马 is no horse.
    is_word = (text.token_starts[first] == starts) | (ends - starts > 1)
    is_word &= text.token_starts[after] == ends
    nouns, first, last = nouns[is_word], first[is_word], after[is_word] - 1
    size = len(text.vocabulary)
    keys = []
    for step, edge in ((-1, first), (1, last)):
        rows = np.arange(len(nouns))
        for distance in range(1, _WINDOW + 1):
            words = text.token_words[edge[rows] + step * distance]
            for offset in (_ANYWHERE, step * distance)[: 1 + (distance <= _NEAR)]:
                keys.append((nouns[rows] * (2 * _NEAR + 1) + offset + _NEAR) * size + words)
            rows = rows[words != BOUNDARY]
    distinct, counts = np.unique(np.concatenate(keys), return_counts=True)
    rest, words = np.divmod(distinct, size)
    noun, places = np.divmod(rest, 2 * _NEAR + 1)
    return pa.table(
        {
            "noun": noun.astype(np.int32),
            "offset": (places - _NEAR).astype(np.int8),
            "word": text.vocabulary["word"].combine_chunks().dictionary_encode().take(words),
            "count": counts.astype(np.float32),
        }
    )


def _reduce(counts: sparse.csr_array) -> Floats:
    """Positive PMI of damped counts, by SVD. A context of only one noun compares nothing."""
    sharing = np.bincount(counts.indices)
    commonest = np.argsort(-sharing, kind="stable")[:_CONTEXTS]
    counts = counts[:, np.sort(commonest[sharing[commonest] > 1])].log1p()
    if not counts.nnz:
        return np.zeros((counts.shape[0], 1), np.float32)
    counts = unit_ppmi(counts)
    axes = randomized_svd(counts, min(_DIMENSIONS, *counts.shape), n_iter=4, random_state=0)[2]
    vectors: Floats = counts @ axes.T
    return vectors
