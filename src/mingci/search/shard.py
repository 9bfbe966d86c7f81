"""One searchable part of a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from mingci.arrays import Flags, Ints, find, map_array, starts_run
from mingci.corpus import characters
from mingci.corpus.text import TaggedText
from mingci.search.backend import MAX_GAP
from mingci.search.patterns import Patterns
from mingci.search.suffixes import Locator, Suffixes, build_suffixes

REPEATS = pa.schema([("shard", pa.int32()), ("sentence", pa.int32())])
_SUFFIXES = "backward_suffixes.npy"


@dataclass(frozen=True)
class Shard:
    text: TaggedText
    suffixes: Suffixes
    repeats: Ints
    """The sentences, in order, of which the corpus has an earlier copy."""

    @classmethod
    def build(cls, text: TaggedText) -> Self:
        repeats = find_repeats([text.fingerprints])["sentence"].to_numpy()
        return cls(text, build_suffixes(text.codes), repeats)

    @classmethod
    def open(cls, folder: Path, repeats: Ints) -> Self:
        return cls(TaggedText.open(folder), map_array(folder / _SUFFIXES), repeats)

    def save(self, folder: Path) -> None:
        self.text.save(folder)
        np.save(folder / _SUFFIXES, self.suffixes)

    def is_repeat(self, sentences: Ints) -> Flags:
        return find(self.repeats, sentences)[1]

    def locate(self, locator: Locator) -> tuple[Ints, Ints]:
        """Every match as (pattern, position), sorted."""
        return locator.locate(self.text.codes, self.suffixes)

    def once_a_sentence(self, patterns: Ints, positions: Ints) -> tuple[Ints, Ints, Ints]:
        """Of sorted matches, those that are evidence, as (pattern, position, sentence)."""
        sentences = self.text.sentence_at(positions)
        keep = starts_run(patterns, sentences) & ~self.is_repeat(sentences)
        return patterns[keep], positions[keep], sentences[keep]

    def match_after_gap(self, patterns: Patterns, positions: Ints) -> tuple[Ints, Ints, Ints]:
        """Each pattern within a gap of a position, as (row of `positions`, pattern, its start)."""
        rows = np.arange(len(positions))
        steps = []
        for gap in range(MAX_GAP + 1):
            steps.append((rows, positions[rows] + gap))
            rows = rows[~characters.is_punctuation(self.text.codes[positions[rows] + gap])]
        rows, starts = map(np.concatenate, zip(*steps, strict=True))
        hits, found = patterns.forwards.match(self.text.codes, starts)
        return rows[hits], found, starts[hits]


def find_repeats(fingerprints: Sequence[Ints], ranks: Sequence[Ints] = ()) -> pa.Table:
    """Every copy of a sentence but one: that of the lowest rank, and then the first."""
    every = np.concatenate(fingerprints)
    order = np.argsort(every)
    is_first = starts_run(every[order])
    copies = np.sort(order[~(is_first & np.roll(is_first, -1))])
    rank = np.concatenate(ranks)[copies] if ranks else copies
    copies = copies[np.lexsort((rank, every[copies]))]
    repeats = np.sort(copies[~starts_run(every[copies])])
    ends = np.cumsum([len(each) for each in fingerprints])
    shard = np.searchsorted(ends, repeats, "right")
    return pa.table([shard, repeats - np.append(0, ends)[shard]], schema=REPEATS)
