"""Vectors of nouns from the package's lexicon."""

from collections.abc import Sequence

import numpy as np

from mingci.arrays import Floats
from mingci.lexicon import BLOCKS, load_lexicon, unit

# The block `affinity` derives from semantic classes, which must not reach the clustering.
_SIZES = {name: BLOCKS[name] for name in ("position", "topic", "meaning", "measure")}
_ENDING_WEIGHT = 0.7


def meaning_vectors(nouns: Sequence[str]) -> dict[str, Floats]:
    """Of normalised nouns. The last character, which names a compound's kind, counts extra."""
    lexicon = load_lexicon()
    is_known = np.array(
        [
            noun in lexicon.ids or any(not c.isascii() and c in lexicon.ids for c in noun)
            for noun in nouns
        ],
        bool,
    )
    has_ending = np.array([not n[-1].isascii() and n[-1] in lexicon.ids for n in nouns], bool)
    wholes, endings = lexicon.embed(nouns, _SIZES), lexicon.embed([n[-1] for n in nouns], _SIZES)
    return {
        name: unit(wholes[name]) * is_known[:, None]
        + _ENDING_WEIGHT * unit(endings[name]) * has_ending[:, None]
        for name in _SIZES
    }
