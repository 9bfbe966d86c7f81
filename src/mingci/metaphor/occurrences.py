"""Where phrases stand in a corpus: every occurrence, or a few as examples."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.arrays import Ints, starts_run
from mingci.search.concordance import LINES, lines_at
from mingci.search.patterns import Patterns
from mingci.search.saved import SavedCorpus
from mingci.search.shard import Shard
from mingci.search.suffixes import Locator

EXAMPLES = LINES.append(pa.field("row", pa.int64()))
"""`row` is the place of a line's phrase in the list that was given."""


class Finder:
    """Finds normalised phrases where they start and end with a word."""

    def __init__(self, phrases: Sequence[str]) -> None:
        self._patterns = Patterns(phrases)
        self._locator = Locator(self._patterns)
        self._rows = np.unique(self._patterns.ids, return_index=True)[1]

    def find(self, shard: Shard) -> tuple[Ints, Ints, Ints]:
        """(row of the phrase, start, end) in text order. Of two that end together, the longer."""
        text, (found, starts) = shard.text, shard.locate(self._locator)
        ends = starts + self._patterns.lengths[found]
        is_boundary = np.zeros(len(text.codes) + 1, bool)
        is_boundary[text.token_starts] = True
        whole = np.flatnonzero(is_boundary[starts] & is_boundary[ends])
        whole = whole[np.argsort(ends[whole] << 32 | starts[whole])]
        kept = whole[starts_run(ends[whole])]
        return self._rows[found[kept]], starts[kept], ends[kept]


def example_lines(
    corpus: SavedCorpus, phrases: Sequence[str], *, limit: int, width: int
) -> pa.Table:
    """EXAMPLES in the order of the phrases: up to `limit` distinct sentences for each."""
    backend, patterns = corpus.open(), Patterns(phrases)
    sample = backend.sample(patterns, limit=limit)
    tables = [LINES.empty_table()]
    for number in np.unique(sample.shards).tolist():
        is_here = sample.shards == number
        starts = sample.positions[is_here]
        ends = starts + patterns.lengths[sample.patterns[is_here]]
        tables.append(lines_at(corpus, number, backend.shards[number].text, starts, ends, width))
    lines = pa.concat_tables(tables).take(np.argsort(np.argsort(sample.shards, kind="stable")))
    rows = np.unique(patterns.ids, return_index=True)[1][sample.patterns]
    return lines.append_column(EXAMPLES.field("row"), pa.array(rows, pa.int64()))


def example_sentences(corpus: SavedCorpus, phrases: Sequence[str]) -> list[str]:
    """A sentence for each phrase, shortened if it is long, and empty if there is none."""
    lines = example_lines(corpus, phrases, limit=1, width=80).to_pylist()
    found = {phrases[line["row"]]: line["left"] + line["match"] + line["right"] for line in lines}
    return [found.get(phrase, "") for phrase in phrases]


def every_line(corpus: SavedCorpus, verdicts: pa.Table, *, width: int = 40) -> pa.Table:
    """Each occurrence of these phrases, with its verdict, its document and that one's metadata."""
    return pa.concat_tables(_shard_lines(corpus, verdicts, width), promote_options="default")


def _shard_lines(corpus: SavedCorpus, verdicts: pa.Table, width: int) -> Iterator[pa.Table]:
    finder = Finder(verdicts["normalised"].to_pylist())
    facts = verdicts.select(["phrase", "source_word", "label", "score", "is_certain"])
    for number, shard in enumerate(corpus.open().shards):
        rows, starts, ends = finder.find(shard)
        table = lines_at(corpus, number, shard.text, starts, ends, width)
        for name in facts.column_names:
            table = table.append_column(name, facts[name].take(rows))
        documents = corpus.sentences[number].read(["document"])["document"]
        metadata = corpus.documents[number].read(["metadata"])["metadata"].combine_chunks()
        own = metadata.take(documents.take(shard.text.sentence_at(starts)).combine_chunks())
        for key in metadata.keys.unique().to_pylist():
            name = f"input_{key}" if key in table.column_names else key
            table = table.append_column(name, pc.map_lookup(own, pa.scalar(key), "first"))
        yield table
