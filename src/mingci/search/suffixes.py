"""A suffix array that is sorted to a depth of three characters.

Three Chinese characters leave few suffixes to compare, and they fit one integer beside the
position, so a single vectorised integer sort builds the array. A trie checks the rest of a match.
"""

import numpy as np
from numpy.typing import NDArray

from mingci.arrays import Ints, spread
from mingci.corpus.characters import Codes
from mingci.search.patterns import Patterns

Suffixes = NDArray[np.int64]

_DEPTH = 3
_CHARACTER_BITS = 13
_CHARACTER_MASK = (1 << _CHARACTER_BITS) - 1
_POSITION_BITS = 63 - _DEPTH * _CHARACTER_BITS
_POSITION_MASK = (1 << _POSITION_BITS) - 1


def build_suffixes(codes: Codes) -> Suffixes:
    if len(codes) > _POSITION_MASK:
        raise ValueError(f"a shard holds at most {_POSITION_MASK} characters")
    low = (codes & _CHARACTER_MASK).astype(np.uint16)
    keys = low.astype(np.int64)
    for depth in range(1, _DEPTH):
        keys <<= _CHARACTER_BITS
        keys[:-depth] |= low[depth:]
    keys <<= _POSITION_BITS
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
        lows <<= _POSITION_BITS
        free_bits = _POSITION_BITS + _CHARACTER_BITS * np.maximum(_DEPTH - lengths, 0)
        highs = lows | ((1 << free_bits) - 1)
        # Ranges nest where one pattern starts another. Merged, they visit each suffix once.
        order = np.argsort(lows)
        lows, highs = lows[order], np.maximum.accumulate(highs[order])
        is_first = np.ones(len(lows), bool)
        is_first[1:] = lows[1:] > highs[:-1]
        self._lows, self._highs = lows[is_first], highs[np.roll(is_first, -1)]

    def locate(self, codes: Codes, suffixes: Suffixes) -> tuple[Ints, Ints]:
        """Every match as (pattern, position), sorted."""
        firsts = np.searchsorted(suffixes, self._lows)
        lasts = np.searchsorted(suffixes, self._highs, "right")
        positions = suffixes[spread(firsts, lasts)[1]] & _POSITION_MASK
        rows, found = self._patterns.match(codes, positions)
        matches = np.sort(found << _POSITION_BITS | positions[rows])
        return matches >> _POSITION_BITS, matches & _POSITION_MASK
