"""The vector that stands for a noun in the clustering."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from mingci.arrays import Floats, offsets
from mingci.concepts.contexts import context_vectors
from mingci.concepts.meanings import meaning_vectors
from mingci.concepts.weights import weight_matrix
from mingci.corpus.characters import normalise
from mingci.lexicon import unit
from mingci.search.local import LocalBackend
from mingci.settings import Method

VECTORS = pa.schema([("noun", pa.string()), ("vector", pa.list_(pa.float32()))])

_SHARES = {"measure words": 1, "near": 0.5, "wide": 0.5}
_SHARES |= {"position": 0.3, "topic": 0.6, "meaning": 0.8, "measure": 0.3}
"""Each block's part in the cosine of two nouns."""


def noun_vectors(
    weights: pa.Table, nouns: Sequence[str], corpus: LocalBackend, *, method: Method
) -> pa.Table:
    """A unit vector a noun, or zeros where nothing is known of it."""
    if method == "paper":
        vectors = weight_matrix(weights, nouns)[0]
    else:
        vectors = join_blocks(full_blocks(weights, nouns, corpus))
    bounds = offsets(np.full(len(vectors), vectors.shape[1])).astype(np.int32)
    lists = pa.ListArray.from_arrays(bounds, vectors.astype(np.float32).ravel())
    return pa.table([nouns, lists], schema=VECTORS)


def full_blocks(weights: pa.Table, nouns: Sequence[str], corpus: LocalBackend) -> dict[str, Floats]:
    """The full method's evidence, as blocks of unit rows, with zeros where there is none."""
    plain = normalise(nouns)
    near, wide = context_vectors(corpus, plain)
    learned = {"near": near, "wide": wide} | meaning_vectors(plain)
    blocks = {name: _centred(vectors) for name, vectors in learned.items()}
    return {"measure words": weight_matrix(weights, nouns)[0]} | blocks


def join_blocks(blocks: Mapping[str, Floats]) -> Floats:
    return unit(np.hstack([_SHARES[name] ** 0.5 * block for name, block in blocks.items()]))


def as_matrix(table: pa.Table) -> Floats:
    vectors: Floats = table["vector"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
    return vectors


def _centred(vectors: Floats) -> Floats:
    """Less what all the nouns have in common."""
    vectors = unit(vectors)
    is_known = vectors.any(axis=1, keepdims=True)
    return unit((vectors - vectors.sum(axis=0) / (int(is_known.sum()) + 1)) * is_known)
