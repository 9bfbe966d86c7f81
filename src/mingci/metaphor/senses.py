"""The sense dictionary: what a noun means, and what modifies it, literally and as a metaphor."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.arrays import Floats, Ints
from mingci.lexicon import unit
from mingci.metaphor.encoding import Words, topic_vectors
from mingci.metaphor.examples import KINDS, Examples
from mingci.resources import RESOURCES
from mingci.resources.tables import read_tsv


@cache
def load_senses() -> pa.Table:
    """`noun`, its synonyms and paraphrases, and its literal and figurative modifiers."""
    return read_tsv(RESOURCES / "senses.tsv")


@dataclass(frozen=True)
class Senses:
    """The entries of some source words. An example's kind is its column."""

    heads: Words
    examples: Examples
    owners: Ints
    """The source word of each example."""

    @classmethod
    def of(cls, heads: Words) -> Self:
        entries = load_senses()
        entries = entries.take(pc.index_in(heads.words, entries["noun"].combine_chunks()))
        by_column = pa.concat_arrays([each.combine_chunks() for each in entries.columns[1:]])
        cells = by_column.take(np.arange(len(by_column)).reshape(KINDS, -1).T.ravel())
        lists = pc.split_pattern(pc.if_else(pc.equal(cells, ""), None, cells), " ")
        owners, kinds = np.divmod(pc.list_parent_indices(lists).to_numpy(), KINDS)
        return cls(heads, Examples.of(heads.words.take(owners), lists.flatten(), kinds), owners)

    def votes(self, modifiers: Words) -> Floats:
        return self.examples.votes(self.heads, modifiers)

    def topics(self) -> Floats:
        """For each source word and kind, a unit vector of what its words are about, or zeros."""
        from scipy import sparse

        own, count = self.examples, len(self.heads.words)
        cells = self.owners * KINDS + own.kinds, own.word_ids
        ones = np.ones(len(self.owners), np.float32)
        words = sparse.csr_array((ones, cells), (count * KINDS, len(own.words)))
        sums = words @ topic_vectors(own.words)
        return unit(sums).reshape(count, KINDS, sums.shape[1])
