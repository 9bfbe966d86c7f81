"""Word vectors from a corpus: PPMI of two kinds of context, reduced by SVD."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from mingci.arrays import Flags, Floats, Ints
from mingci.ppmi import unit_ppmi
from mingci.search.local import LocalBackend

_DIMENSIONS = 128
_CONTEXT_WORDS = 12_000
_FUNCTION_WORDS = 60
_POSITIONS = (-2, -1, 1, 2)


def count_words(corpus: LocalBackend) -> pa.Table:
    """Each `word` with its `count`, commonest first."""
    parts = [
        shard.text.vocabulary.append_column("count", [np.bincount(shard.text.token_words)])
        for shard in corpus.shards
    ]
    totals = pa.concat_tables(parts).group_by("word").aggregate([("count", "sum")])
    totals = totals.rename_columns({"count_sum": "count"})
    return totals.sort_by([("count", "descending"), ("word", "ascending")])


def position_vectors(corpus: LocalBackend, words: pa.Array) -> Floats:
    """From the words at each of two positions either side: what a word is like."""
    counts = sparse.csr_array((len(words), len(_POSITIONS) * _CONTEXT_WORDS), dtype=np.float32)
    for ids, _ in _token_streams(corpus, words):
        for block, offset in enumerate(_POSITIONS):
            beside = np.roll(ids, -offset)
            keep = (ids >= 0) & (beside >= 0) & (beside < _CONTEXT_WORDS)
            counts += _tally(ids[keep], beside[keep] + block * _CONTEXT_WORDS, counts.shape)
    return _reduce(counts)


def topic_vectors(corpus: LocalBackend, words: pa.Array) -> Floats:
    """From the words of the same sentence: what a word is about."""
    counts = sparse.csr_array((len(words), _CONTEXT_WORDS - _FUNCTION_WORDS), dtype=np.float32)
    for ids, sentences in _token_streams(corpus, words):
        shape = (int(sentences[-1]) + 1, len(words))
        bags = _tally(sentences[ids >= 0], ids[ids >= 0], shape).sign()
        counts += bags.T.tocsr() @ bags[:, _FUNCTION_WORDS:_CONTEXT_WORDS]
    return _reduce(counts)


def modifier_pairs(
    corpus: LocalBackend, words: pa.Array, is_modifier: Flags, is_head: Flags
) -> sparse.csr_array:
    """How often each word modifies each noun, directly or through 的."""
    link = pc.index(words, "的").as_py()
    # One more entry, for the -1 of an unknown word.
    is_modifier, is_head = np.append(is_modifier, False), np.append(is_head, False)
    counts = sparse.csr_array((len(words), len(words)), dtype=np.float32)
    for ids, _ in _token_streams(corpus, words):
        heads = np.flatnonzero(is_head[ids] & ~is_head[np.roll(ids, -1)])
        modifiers = np.where(ids[heads - 1] == link, ids[heads - 2], ids[heads - 1])
        keep = is_modifier[modifiers]
        counts += _tally(modifiers[keep], ids[heads[keep]], counts.shape)
    return counts


def _token_streams(corpus: LocalBackend, words: pa.Array) -> Iterator[tuple[Ints, Ints]]:
    """For each shard, every token's place in `words` or -1, and its sentence."""
    for shard in corpus.shards:
        text = shard.text
        known = pc.index_in(text.vocabulary["word"], words).fill_null(-1).to_numpy()
        sentences = np.maximum(text.sentence_at(text.token_starts[:-1]), 0)
        keep = ~shard.is_repeat(sentences)
        yield known[text.token_words[keep]], sentences[keep].astype(np.int32)


def _tally(rows: Ints, columns: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)


def _reduce(counts: sparse.csr_array) -> Floats:
    left, scale, _ = randomized_svd(unit_ppmi(counts), _DIMENSIONS, n_iter=2, random_state=0)
    vectors: Floats = normalize(left * np.sqrt(scale))
    return vectors
