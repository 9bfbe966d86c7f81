"""What the package knows of single words, learned without any labelled phrase.

docs/model-card.md says where it comes from; `mingci.starter.lexicon` builds it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, repeat
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mingci.arrays import Flags, Floats, Ints, offsets
from mingci.resources import RESOURCES

LEXICON = RESOURCES / "lexicon.npz"

BLOCKS = {"position": 96, "topic": 64, "meaning": 96, "measure": 32, "affinity": 46}
"""The kinds of vector and their sizes. In the first four, earlier dimensions matter more.

position and topic: from the words beside a word, and those of its sentences.
meaning and measure: BERT's reading of the word, and of a measure word's slot before it.
affinity: for each of CLASSES, how readily the word modifies literal nouns of that class.
"""

_CONCRETE = (
    "person being group terrain water sky weather light animal plant body disease medicine food "
    "clothing building fixture path vehicle tool machine weapon material"
)
_ABSTRACT = (
    "org place sound shape text art money war game motion event action state mind quality field "
    "rule time quantity abstract"
)
CLASSES = (*_CONCRETE.split(), *_ABSTRACT.split(), "name", "placename", "other")
TRAITS = ("figurative", "is_rated", "as_modifier", "as_head", "head_figurative", "peer_figurative")

_LEVELS = 15
_UNPACKED = np.column_stack(np.divmod(np.arange(256, dtype=np.float32), 16))
_SPREAD = 2.6
_LONGEST_PIECE = 4


@dataclass(frozen=True)
class Lexicon:
    words: list[str]
    """Normalised, commonest first."""
    counts: Ints
    classes: Ints
    traits: Floats
    """A column for each of TRAITS."""
    nibbles: NDArray[np.uint8]
    """The vectors, at four bits a dimension."""
    lows: Floats
    steps: Floats

    @classmethod
    def of(
        cls, words: list[str], counts: Ints, classes: Ints, traits: Floats, vectors: Floats
    ) -> Self:
        spread = _SPREAD * vectors.std(axis=0) + 1e-9
        lows, steps = vectors.mean(axis=0) - spread, 2 * spread / _LEVELS
        levels = np.clip(np.rint((vectors - lows) / steps), 0, _LEVELS).astype(np.uint8)
        nibbles = levels[:, ::2] << 4 | levels[:, 1::2]
        small = counts.astype(np.int32), classes.astype(np.int8), traits.astype(np.float16)
        return cls(words, *small, nibbles, lows.astype(np.float32), steps.astype(np.float32))

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as file:
            arrays = dict(file)
        return cls(arrays.pop("words").tobytes().decode().split("\0"), **arrays)

    def save(self, path: Path) -> None:
        arrays = {name: getattr(self, name) for name in self.__dataclass_fields__}
        arrays["words"] = np.frombuffer("\0".join(self.words).encode(), np.uint8)
        np.savez(path, **arrays)

    @cached_property
    def ids(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    def find(self, words: Sequence[str]) -> Ints:
        """Each word's row, or -1."""
        return np.fromiter(map(self.ids.get, words, repeat(-1)), np.int64, len(words))

    def idf(self, words: Sequence[str]) -> Floats:
        """From the reference corpus, so that a word's weight does not depend on the batch."""
        weights: Floats = np.log(self.counts[0] / self.counts[self.find(words)], dtype=np.float32)
        return weights

    def is_noun(self, word: str) -> bool:
        return self._class_of(word) not in (None, "name", "placename", "other")

    def is_concrete(self, word: str) -> bool:
        return self._class_of(word) in _CONCRETE.split()

    def are_concrete(self, rows: Ints) -> Flags:
        return (rows >= 0) & (self.classes[rows] < len(_CONCRETE.split()))

    def vectors(self, rows: Ints, sizes: Mapping[str, int]) -> dict[str, Floats]:
        """The first dimensions, an even number, of some blocks."""
        firsts = dict(zip(BLOCKS, offsets(list(BLOCKS.values())).tolist(), strict=False))
        blocks: dict[str, Floats] = {}
        for name, size in sizes.items():
            start, end = firsts[name], firsts[name] + size
            packed = self.nibbles[rows, start // 2 : end // 2]
            blocks[name] = _UNPACKED.take(packed, axis=0).reshape(len(rows), size)
            blocks[name] *= self.steps[start:end]
            blocks[name] += self.lows[start:end]
        return blocks

    def embed(self, words: Sequence[str], sizes: Mapping[str, int]) -> dict[str, Floats]:
        """Vectors for any words. An unknown one gets the mean of the known pieces that spell it."""
        rows = self.find(words)
        unknown = np.flatnonzero(rows < 0)
        pieces = [self.pieces(words[at]) for at in unknown.tolist()]
        lengths = np.fromiter(map(len, pieces), np.int64, len(pieces))
        parts = self.vectors(np.fromiter(chain.from_iterable(pieces), np.int64), sizes)
        blocks, starts = self.vectors(rows, sizes), offsets(lengths)[:-1]
        for name, vectors in parts.items():
            sums = vectors[starts]
            for piece in range(1, lengths.max(initial=0)):
                longer = np.flatnonzero(lengths > piece)
                sums[longer] += vectors[starts[longer] + piece]
            blocks[name][unknown] = np.divide(sums, lengths[:, None], dtype=np.float32)
        return blocks

    def pieces(self, word: str) -> list[int]:
        """Rows that spell a word, last piece first. With none known, that of the rarest word."""
        ids, rows, end = self.ids, [], len(word)
        if word in ids:
            return [ids[word]]
        while end > 0:
            start = max(end - _LONGEST_PIECE, 0)
            while (row := ids.get(word[start:end])) is None and start < end - 1:
                start += 1
            if row is not None:
                rows.append(row)
            end = start
        return rows or [len(self.words) - 1]

    def _class_of(self, word: str) -> str | None:
        row = self.ids.get(word)
        is_rated = row is not None and self.traits[row, TRAITS.index("is_rated")]
        return CLASSES[self.classes[row]] if is_rated else None


@cache
def load_lexicon() -> Lexicon:
    return Lexicon.load(LEXICON)


def unit(vectors: Floats) -> Floats:
    """Rows of length one, or zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    scaled: Floats = vectors / np.maximum(lengths, 1e-6)
    return scaled
