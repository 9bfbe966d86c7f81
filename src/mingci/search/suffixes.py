"""A suffix array of the text read backwards, sorted by ten bits of each of four characters.

That leaves few suffixes to compare, and it fits one integer beside the position, so a single
vectorised integer sort builds the array. A trie then checks each match in full.

Backwards, all the phrases of a source word lie within its range. Finding them takes one search a
shard, however many they are.
"""

import numpy as np
from numpy.typing import NDArray

from mingci.arrays import Ints, spread, starts_run
from mingci.corpus.characters import Codes
from mingci.search.patterns import Patterns

Suffixes = NDArray[np.int64]

_DEPTH = 4
_CHARACTER_BITS = 10
_CHARACTER_MASK = (1 << _CHARACTER_BITS) - 1
_SPARE_BITS = 63 - _DEPTH * _CHARACTER_BITS


def build_suffixes(codes: Codes) -> Suffixes:
    low = (codes & _CHARACTER_MASK).astype(np.uint16)
    keys = low.astype(np.int64)
    for depth in range(1, _DEPTH):
        keys <<= _CHARACTER_BITS
        keys[depth:] |= low[:-depth]
    keys <<= _SPARE_BITS
    keys &= ~_position_mask(codes)
    keys |= np.arange(len(codes), dtype=np.int32)
    keys.sort()
    return keys


class Locator:
    """Finds a batch of patterns in one shard after another."""

    def __init__(self, patterns: Patterns) -> None:
        self._patterns = patterns
        is_real = patterns.lengths > 0
        lengths = patterns.lengths[is_real]
        lasts = patterns.starts[is_real] + lengths - 1
        lows = np.zeros(len(lasts), np.int64)
        for depth in range(_DEPTH):
            code = patterns.codes[lasts - np.minimum(depth, lengths - 1)] & _CHARACTER_MASK
            lows = lows << _CHARACTER_BITS | np.where(depth < lengths, code, 0)
        free_bits = _SPARE_BITS + _CHARACTER_BITS * np.maximum(_DEPTH - lengths, 0)
        order = np.argsort(lows << _SPARE_BITS | np.minimum(lengths, _DEPTH))
        lows = lows[order] << _SPARE_BITS
        highs = np.maximum.accumulate(lows | (1 << free_bits[order]) - 1)
        is_outermost = starts_run(highs)
        self._lows, self._highs = lows[is_outermost], highs[is_outermost]

    def locate(self, codes: Codes, suffixes: Suffixes) -> tuple[Ints, Ints]:
        """Every match as (pattern, position), sorted."""
        mask = _position_mask(codes)
        firsts, highs = np.searchsorted(suffixes, self._lows & ~mask), self._highs | mask
        is_present = suffixes.take(firsts, mode="clip") <= highs
        firsts = firsts[is_present]
        lasts = np.searchsorted(suffixes, highs[is_present], "right")
        # In a very long text, neighbouring ranges may fall together.
        firsts[1:] = np.maximum(firsts[1:], lasts[:-1])
        positions = suffixes[spread(firsts, lasts)[1]] & mask
        rows, found = self._patterns.backwards.match(codes, positions)
        matches = np.sort(found << 32 | positions[rows] + 1 - self._patterns.lengths[found])
        return matches >> 32, matches & 0xFFFFFFFF


def _position_mask(codes: Codes) -> int:
    """The positions of a very long text take bits from the last character."""
    return (1 << max(len(codes).bit_length(), _SPARE_BITS)) - 1
