"""A batch of strings as a trie that numpy walks from many positions at once."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from mingci.arrays import NO_INTS, Ints, find
from mingci.corpus import characters
from mingci.corpus.characters import NEWLINE, Codes

_CODE_BITS = 21
_NO_CHARACTER = (1 << _CODE_BITS) - 1


class Patterns:
    """The distinct strings of a batch. `ids` gives the pattern of each string that was passed."""

    def __init__(self, strings: Sequence[str]) -> None:
        encoded = pa.array(strings, pa.large_string()).dictionary_encode()
        self.ids: Ints = encoded.indices.to_numpy().astype(np.int64)
        self.strings: pa.Array = encoded.dictionary
        codes, bounds = characters.pack(self.strings.to_pylist())
        # Sentences end in a newline, which must match nothing.
        self.codes = np.where(codes == NEWLINE, _NO_CHARACTER, codes)
        self.starts, self.lengths = bounds[:-1], np.diff(bounds)

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def forwards(self) -> "Trie":
        """Matches from a pattern's first character."""
        return Trie(self.codes, self.starts, self.lengths, step=1)

    @cached_property
    def backwards(self) -> "Trie":
        """Matches from a pattern's last character."""
        return Trie(self.codes, self.starts + self.lengths - 1, self.lengths, step=-1)


class Trie:
    def __init__(self, codes: Codes, roots: Ints, lengths: Ints, *, step: int) -> None:
        self._step = step
        self._levels: list[tuple[Ints, Ints]] = []
        alive = np.flatnonzero(lengths)
        # The first level takes as many characters as all patterns have and one integer holds.
        self._skipped = int(lengths[alive].min(initial=63 // _CODE_BITS)) - 1
        nodes = self._opening(codes, roots[alive])
        while len(alive):
            depth = self._skipped + len(self._levels)
            steps = nodes << _CODE_BITS | codes[roots[alive] + step * depth]
            edges, nodes = np.unique(steps, return_inverse=True)
            is_whole = lengths[alive] == depth + 1
            pattern_at = np.full(len(edges), -1)
            pattern_at[nodes[is_whole]] = alive[is_whole]
            self._levels.append((edges, pattern_at))
            alive, nodes = alive[~is_whole], nodes[~is_whole]

    def match(self, text: Codes, positions: Ints) -> tuple[Ints, Ints]:
        """Each pattern found from one of the positions, as (row of `positions`, pattern)."""
        rows = np.arange(len(positions))
        nodes = self._opening(text, positions)
        found_rows, found = [NO_INTS], [NO_INTS]
        for depth, (edges, pattern_at) in enumerate(self._levels, self._skipped):
            codes = text.take(positions[rows] + self._step * depth, mode="clip")
            nodes, is_alive = find(edges, nodes << _CODE_BITS | codes)
            rows, nodes = rows[is_alive], nodes[is_alive]
            if not len(rows):
                break
            patterns = pattern_at[nodes]
            found_rows.append(rows[patterns >= 0])
            found.append(patterns[patterns >= 0])
        return np.concatenate(found_rows), np.concatenate(found)

    def _opening(self, text: Codes, positions: Ints) -> Ints:
        packed: Ints = np.zeros(len(positions), np.int64)
        for depth in range(self._skipped):
            packed = packed << _CODE_BITS | text.take(positions + self._step * depth, mode="clip")
        return packed
