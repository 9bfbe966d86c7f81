"""The embedded backend: suffix arrays over the corpus's shards, searched in batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self, overload

import numpy as np
import pyarrow as pa

from mingci.arrays import NO_INTS, Ints, find, offsets, rank_in_run
from mingci.corpus.text import TaggedText
from mingci.search.backend import Capabilities
from mingci.search.patterns import Patterns
from mingci.search.shard import Shard
from mingci.search.suffixes import Locator


@dataclass(frozen=True)
class Sample:
    """Some sentences of each pattern, ordered by pattern and fingerprint."""

    patterns: Ints
    shards: Ints
    sentences: Ints
    positions: Ints
    totals: Ints
    """For each pattern, how many sentences there were to choose from."""


@dataclass(frozen=True)
class Pairs:
    """Patterns of which the second follows the first, sorted, and in how many sentences."""

    lefts: Ints
    rights: Ints
    within_gap: Ints
    adjacent: Ints


class LocalBackend:
    capabilities = Capabilities(has_exact_counts=True, has_gaps=True, page_size=2**31)

    def __init__(self, shards: Sequence[Shard]) -> None:
        self.shards = shards

    @classmethod
    def from_texts(cls, texts: list[str]) -> Self:
        return cls([Shard.build(TaggedText.from_texts(texts))])

    @classmethod
    def open(cls, folders: Sequence[Path], repeats: pa.Table) -> Self:
        return cls(_SavedShards(folders, repeats))

    def snippets(self, phrases: Sequence[str], *, limit: int) -> list[list[str]]:
        patterns = Patterns(phrases)
        sample = self.sample(patterns, limit=limit)
        texts = np.empty(len(sample.patterns), object)
        for number, shard in enumerate(self.shards):
            rows = np.flatnonzero(sample.shards == number)
            texts[rows] = shard.text.sentences(sample.sentences[rows])
        flat = texts.tolist()
        bounds = offsets(np.minimum(sample.totals, limit)).tolist()
        groups = [flat[start:end] for start, end in pairwise(bounds)]
        return [groups[pattern] for pattern in patterns.ids.tolist()]

    def counts(self, phrases: Sequence[str]) -> Ints:
        patterns = Patterns(phrases)
        return self.sample(patterns, limit=0).totals[patterns.ids]

    def gap_counts(self, lefts: Sequence[str], rights: Sequence[str]) -> Ints:
        left, right = Patterns(lefts), Patterns(rights)
        found = self.pairs(left, right)
        asked = np.flatnonzero(np.isin(left.ids, found.lefts, kind="table"))
        keys = left.ids[asked] << 32 | right.ids[asked]
        places, is_found = find(found.lefts << 32 | found.rights, keys)
        counts = np.zeros(len(lefts), np.int64)
        counts[asked[is_found]] = found.within_gap[places[is_found]]
        return counts

    def pairs(self, left: Patterns, right: Patterns) -> Pairs:
        """Each left is found once, and what follows it is matched against all rights together."""
        locator, within_gap, adjacent = Locator(left), [NO_INTS], [NO_INTS]
        for shard in self.shards:
            found, positions = shard.locate(locator)
            ends = positions + left.lengths[found]
            rows, after, starts = shard.match_after_gap(right, ends)
            keys = found[rows] << 32 | after
            order = np.lexsort((rows, keys))
            touching = order[(starts == ends[rows])[order]]
            for kept, these in ((within_gap, order), (adjacent, touching)):
                kept.append(shard.once_a_sentence(keys[these], positions[rows[these]])[0])
        keys, counts = np.unique(np.concatenate(within_gap), return_counts=True)
        exact = np.bincount(keys.searchsorted(np.concatenate(adjacent)), minlength=len(keys))
        return Pairs(keys >> 32, keys & 0xFFFFFFFF, counts, exact)

    def sample(self, patterns: Patterns, *, limit: int) -> Sample:
        """Up to `limit` sentences a pattern: those of the lowest fingerprints in any shard."""
        locator = Locator(patterns)
        totals = np.zeros(len(patterns), np.int64)
        kept = [NO_INTS.reshape(5, 0)]
        # Once a shard has filled a pattern's sample, no higher fingerprint can enter it.
        ceilings = np.full(len(patterns), np.iinfo(np.int64).max)
        for number, shard in enumerate(self.shards):
            found, positions, sentences = shard.once_a_sentence(*shard.locate(locator))
            totals += np.bincount(found, minlength=len(patterns))
            if limit:
                prints = shard.text.fingerprints[sentences]
                columns = found, prints, np.full_like(found, number), sentences, positions
                low = np.flatnonzero(prints <= ceilings[found])
                kept.append(_lowest(np.stack([column[low] for column in columns]), limit))
                full, last = kept[-1][:2, rank_in_run(kept[-1][0]) == limit - 1]
                ceilings[full] = last
        found, _, shards, sentences, positions = _lowest(np.concatenate(kept, axis=1), limit)
        return Sample(found, shards, sentences, positions, totals)

    def distinct_sentences(self) -> Iterator[str]:
        for shard in self.shards:
            rows = np.arange(len(shard.text.fingerprints))
            yield from shard.text.sentences(rows[~shard.is_repeat(rows)])


def _lowest(rows: Ints, limit: int) -> Ints:
    patterns, fingerprints = rows[0], rows[1]
    order = np.argsort(fingerprints)
    # One integer sort, in place of a slower stable one by pattern.
    order = order[np.sort(patterns[order] << 32 | np.arange(len(order))) & 0xFFFFFFFF]
    return rows[:, order[rank_in_run(patterns[order]) < limit]]


class _SavedShards(Sequence[Shard]):
    """Maps a shard each time that it is asked for, so that only one stays in memory."""

    def __init__(self, folders: Sequence[Path], repeats: pa.Table) -> None:
        self._folders = folders
        bounds = np.searchsorted(repeats["shard"].to_numpy(), np.arange(1, len(folders)))
        self._repeats = np.split(repeats["sentence"].to_numpy().astype(np.int64), bounds)

    def __len__(self) -> int:
        return len(self._folders)

    @overload
    def __getitem__(self, number: int) -> Shard: ...
    @overload
    def __getitem__(self, number: slice) -> list[Shard]: ...
    def __getitem__(self, number: int | slice) -> Shard | list[Shard]:
        if isinstance(number, slice):
            return [self[each] for each in range(len(self))[number]]
        return Shard.open(self._folders[number], self._repeats[number])
