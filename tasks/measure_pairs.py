"""The stage that finds measure words with their nouns. The flows `run` and `concepts` share it."""

import pyarrow as pa

from mingci.concepts.dictionary import packaged_dictionary
from mingci.concepts.pairs import PAIRS, find_pairs
from mingci.corpus.text import TaggedText
from mingci.store.outputs import Output
from mingci.tasks.stage import stage


@stage(PAIRS)
def measure_pairs(index: Output) -> pa.Table:
    return find_pairs(TaggedText.open(index.folder), packaged_dictionary())
