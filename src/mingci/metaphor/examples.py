"""Words that go with each source word, and how like them a phrase's modifier is."""

from collections.abc import Iterator
from typing import Self

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.arrays import Floats, Ints, offsets, spread
from mingci.metaphor.encoding import Words, likeness_vectors

KINDS = 4
_SHARPNESS = 7
_FAINT = 0.02
"""An example of this weight, with a likeness of 0.44, counts as much as having none."""
_BLOCK = 1024


class Examples(msgspec.Struct):
    """Each source word's are a range, and each is of one of KINDS."""

    source_words: list[str]
    words: list[str]
    bounds: Ints
    word_ids: Ints
    kinds: Ints

    @classmethod
    def of(cls, source_words: pa.Array, words: pa.Array, kinds: Ints) -> Self:
        """From an entry an example, with those of one source word together."""
        heads, coded = source_words.dictionary_encode(), words.dictionary_encode()
        return cls(
            heads.dictionary.to_pylist(),
            coded.dictionary.to_pylist(),
            offsets(np.bincount(heads.indices.to_numpy())),
            coded.indices.to_numpy().astype(np.min_scalar_type(len(coded.dictionary))),
            kinds.astype(np.int8),
        )

    def votes(
        self, heads: Words, modifiers: Words, folds: tuple[Ints, Ints] | None = None
    ) -> Floats:
        """For each kind: its likeness to the modifier at three degrees of sharpness, and its size.

        All are zero with no example. With the `folds` of the phrases and of the examples, a phrase
        does not see the examples of its own.
        """
        sums = np.zeros((4, len(heads.ids), KINDS), np.float32)
        one_hot = np.eye(KINDS, dtype=np.float32)[self.kinds]
        for rows, own, likeness in self.compare(heads, modifiers):
            weights, kinds = np.exp(_SHARPNESS * (likeness - 1)), one_hot[own]
            counts = kinds.sum(axis=0, keepdims=True)
            if folds:
                is_seen = folds[0][rows, None] != folds[1][own]
                likeness, weights, counts = likeness * is_seen, weights * is_seen, is_seen @ kinds
            for total, each in zip(sums, (likeness, weights, weights * weights), strict=False):
                total[rows] = each @ kinds
            sums[-1, rows] = counts
        broad, near, nearest, count = sums
        # The divisors bring all four near the size of the other features.
        columns = [
            4 * broad / (count + 1),
            np.log1p(near / _FAINT) / 2,
            np.log1p(nearest / _FAINT**2) / 4,
            np.log1p(count) / 2,
        ]
        return np.hstack(columns)

    def compare(self, heads: Words, modifiers: Words) -> Iterator[tuple[Ints, slice, Floats]]:
        """For each source word: its phrases, its examples, and their likeness."""
        known = pc.index_in(heads.words, pa.array(self.source_words, pa.string()))
        known = known.fill_null(-1).to_numpy()[heads.ids]
        order = np.argsort(known, kind="stable")[np.count_nonzero(known < 0) :]
        present, firsts = np.unique(known[order], return_index=True)
        is_wanted = np.zeros(len(self.words), bool)
        is_wanted[self.word_ids[spread(self.bounds[present], self.bounds[present + 1])[1]]] = True
        vectors = likeness_vectors([self.words[at] for at in np.flatnonzero(is_wanted).tolist()])
        places = np.cumsum(is_wanted) - 1
        for head, rows in zip(present, np.split(order, firsts[1:]), strict=False):
            own = slice(self.bounds[head], self.bounds[head + 1])
            theirs = vectors[places[self.word_ids[own]]].T
            for start in range(0, len(rows), _BLOCK):
                block = rows[start : start + _BLOCK]
                yield block, own, modifiers.likeness[modifiers.ids[block]] @ theirs
