"""Building the lexicon from a large corpus, BERT and the model-labelled nouns."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge

from mingci.arrays import Flags, Floats, Ints
from mingci.corpus.tokens import tag_words
from mingci.lexicon import BLOCKS, CLASSES, Lexicon, unit
from mingci.resources import RESOURCES
from mingci.search.local import LocalBackend
from mingci.starter import cooccurrence

Encoder = Callable[[Sequence[str]], tuple[Floats, Floats]]

_WORDS = 125_000
_COMMON = 20_000
_COMMON_IDIOMS = 50_000
_HAN_WORD = re.compile("[\u4e00-\u9fff]{1,4}")
_LITERAL = 1
"""A noun rated at most this is taken to head literal phrases."""


def build_lexicon(corpus: LocalBackend, encode: Encoder) -> Lexicon:
    vocabulary = _vocabulary(corpus)
    column = vocabulary["word"].combine_chunks()
    words = column.to_pylist()
    blocks = {
        "position": cooccurrence.position_vectors(corpus, column)[:, : BLOCKS["position"]],
        "topic": cooccurrence.topic_vectors(corpus, column)[:, : BLOCKS["topic"]],
    }
    for name, states in zip(("meaning", "measure"), encode(words), strict=True):
        blocks[name] = _compress(states, BLOCKS[name])
    classes, figurative, is_rated = _ratings(words, np.hstack([*map(unit, blocks.values())]))

    is_word = np.array([len(word) > 1 and word.isalpha() for word in words])
    is_head = is_word & is_rated & (classes != CLASSES.index("other"))
    pairs = cooccurrence.modifier_pairs(corpus, column, is_word, is_head).sqrt()
    as_modifier, as_head = pairs.sum(axis=1), pairs.sum(axis=0)
    blocks["affinity"] = _affinity(pairs, classes, (figurative <= _LITERAL) / (1 + as_head) ** 0.25)
    head_figurative = _mean(pairs, figurative, (1 + as_head) ** -0.25)
    peer_figurative = _mean(pairs.T, head_figurative, (1 + as_modifier) ** -0.25)
    traits = np.column_stack(
        [
            figurative,
            is_rated,
            np.log1p(as_modifier),
            np.log1p(as_head),
            head_figurative,
            peer_figurative,
        ]
    )
    counts = vocabulary["count"].to_numpy()
    return Lexicon.of(words, counts, classes, traits, np.hstack([blocks[b] for b in BLOCKS]))


def _vocabulary(corpus: LocalBackend) -> pa.Table:
    """All common tokens, and of the rest those that may be a modifier or a head."""
    counts = cooccurrence.count_words(corpus).slice(0, _WORDS)
    words = counts["word"].to_pylist()
    keep = [
        rank < _COMMON
        or (
            bool(_HAN_WORD.fullmatch(word))
            and tag != "m"
            and (len(word) < 4 or rank < _COMMON_IDIOMS)
        )
        for rank, (word, tag) in enumerate(zip(words, tag_words(words), strict=True))
    ]
    return counts.filter(keep)


def _compress(states: Floats, size: int) -> Floats:
    """Principal components, half whitened, so that a few directions do not drown the rest."""
    pca = PCA(size, svd_solver="covariance_eigh")
    reduced = pca.fit_transform(unit(states - states.mean(axis=0)))
    return unit(reduced * pca.explained_variance_**-0.25)


def _ratings(words: list[str], vectors: Floats) -> tuple[Ints, Floats, Flags]:
    """Each word's class and figurative rating. Those of an unrated word are predicted."""
    lines = (RESOURCES / "nouns.tsv").read_text("utf-8").splitlines()[1:]
    rated = {row[0]: (CLASSES.index(row[1]), float(row[2])) for row in map(str.split, lines)}
    is_rated = np.array([word in rated for word in words])
    classes, ratings = map(np.array, zip(*(rated[w] for w in words if w in rated), strict=True))
    targets = np.column_stack([np.eye(len(CLASSES))[classes], ratings])
    guesses = Ridge().fit(vectors[is_rated], targets).predict(vectors)
    guesses[is_rated] = targets
    return guesses[:, :-1].argmax(axis=1), np.maximum(guesses[:, -1], 0), is_rated


def _affinity(pairs: sparse.csr_array, classes: Ints, weights: Floats) -> Floats:
    """Smoothed PMI of a modifier and the class of its heads."""
    counts = pairs @ (np.eye(len(CLASSES))[classes] * weights[:, None])
    prior = (counts.sum(axis=0) + 1) / (counts.sum() + len(CLASSES))
    shares = (counts + 0.5 * prior) / (counts.sum(axis=1, keepdims=True) + 0.5)
    pmi: Floats = np.log(shares / prior)
    return pmi


def _mean(pairs: sparse.csr_array, values: Floats, weights: Floats) -> Floats:
    """For each row, the weighted mean of its partners' values, drawn towards that of all."""
    totals, sizes = pairs @ (values * weights), pairs @ weights
    means: Floats = (totals + 0.3 * totals.sum() / sizes.sum()) / (sizes + 0.3)
    return means
