"""A suffix array that is sorted to a depth of four characters, by ten bits of each.

That leaves few suffixes to compare, and it fits one integer beside the position, so a single
vectorised integer sort builds the array. A trie then checks each match in full.
"""

import numpy as np
from numpy.typing import NDArray

from mingci.arrays import Ints, spread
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
        keys[:-depth] |= low[depth:]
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
        starts, lengths = patterns.starts[is_real], patterns.lengths[is_real]
        lows = np.zeros(len(starts), np.int64)
        for depth in range(_DEPTH):
            code = patterns.codes[starts + np.minimum(depth, lengths - 1)] & _CHARACTER_MASK
            lows = lows << _CHARACTER_BITS | np.where(depth < lengths, code, 0)
        free_bits = _SPARE_BITS + _CHARACTER_BITS * np.maximum(_DEPTH - lengths, 0)
        order = np.argsort(lows)
        self._lows = lows[order] << _SPARE_BITS
        self._highs = self._lows | (1 << free_bits[order]) - 1

    def locate(self, codes: Codes, suffixes: Suffixes) -> tuple[Ints, Ints]:
        """Every match as (pattern, position), sorted."""
        mask = _position_mask(codes)
        firsts, highs = np.searchsorted(suffixes, self._lows & ~mask), self._highs | mask
        is_present = suffixes.take(firsts, mode="clip") <= highs
        firsts = firsts[is_present]
        lasts = np.maximum.accumulate(np.searchsorted(suffixes, highs[is_present], "right"))
        # Ranges nest where one pattern starts another. Trimmed, they hold each suffix once.
        firsts[1:] = np.maximum(firsts[1:], lasts[:-1])
        positions = suffixes[spread(firsts, lasts)[1]] & mask
        rows, found = self._patterns.match(codes, positions)
        matches = np.sort(found << 32 | positions[rows])
        return matches >> 32, matches & 0xFFFFFFFF


def _position_mask(codes: Codes) -> int:
    """The positions of a very long text take bits from the last character."""
    return (1 << max(len(codes).bit_length(), _SPARE_BITS)) - 1
