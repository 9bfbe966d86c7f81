"""Finding the phrases of running text, and judging each in its own sentence."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.arrays import Ints, starts_run
from mingci.corpus.characters import NEWLINE, encode, normalise
from mingci.corpus.sentences import original_offsets, split_sentences
from mingci.corpus.sharding import cut_shards
from mingci.corpus.text import TaggedText
from mingci.corpus.tokens import tokenise
from mingci.metaphor.asked import ASKED
from mingci.metaphor.candidates import candidate_spans
from mingci.metaphor.classifier import Classifier
from mingci.metaphor.contexts import Contexts, gather_contexts
from mingci.metaphor.features import Evidence
from mingci.metaphor.full import FullModel
from mingci.metaphor.occurrences import Finder
from mingci.metaphor.parsing import parse
from mingci.metaphor.snippets import Mentions
from mingci.metaphor.verdicts import JUDGEMENTS, apply_corrections, written_source_words
from mingci.search.patterns import Patterns
from mingci.search.shard import Shard
from mingci.search.suffixes import Locator, build_suffixes
from mingci.store.corrections import read_corrections
from mingci.threads import MAX_THREADS, side_by_side

ANNOTATIONS = pa.schema(
    [
        ("source", pa.string()),
        ("document", pa.string()),
        # In code points, into the document's text as it was written.
        ("start", pa.int64()),
        ("end", pa.int64()),
        ("phrase", pa.string()),
        ("source_word", pa.string()),
        *JUDGEMENTS,
        ("sentence", pa.string()),
    ]
)


class Annotator:
    def __init__(
        self, classifier: Classifier, source_words: Sequence[str], *, user_words: Sequence[str]
    ) -> None:
        self._classifier, self._model = classifier, classifier.model()
        self._heads, self._user_words = Patterns(source_words), user_words
        self._corrections = read_corrections(classifier.workspace)
        corrected = self._corrections["normalised"].to_pylist()
        self._sought = Locator(Patterns([*source_words, *corrected]))

    def annotate_all(
        self, documents: Iterable[pa.Table]
    ) -> Iterator[tuple[pa.Table, tuple[pa.Table, Ints]]]:
        """Each shard of the documents, with what `annotate` gives for it."""
        shards = cut_shards(documents, parts=MAX_THREADS)
        if isinstance(self._model, FullModel):
            return side_by_side(self.annotate, shards)
        # The paper's model may query a remote backend, which has threads of its own.
        return ((pieces, self.annotate(pieces)) for pieces in shards)

    def annotate(self, pieces: pa.Table) -> tuple[pa.Table, Ints]:
        """ANNOTATIONS of any label for a table of PIECES, in order, and the piece of each."""
        sentences = self._worth_tagging(split_sentences(pieces["text"].to_pylist()))
        tokens = tokenise(sentences, pieces, user_words=self._user_words)
        text = TaggedText.from_tables(sentences, tokens)
        starts, ends, heads = self._spans(Shard.build(text))
        if not len(starts):
            return ANNOTATIONS.empty_table(), starts
        rows = text.sentence_at(starts)
        own = sentences.take(rows)
        written = text.strings(starts, ends, as_written=True)
        asked = pa.table([text.strings(starts, ends), heads, own["text"], written], schema=ASKED)
        judged = self._judge(asked, Mentions(text, np.arange(len(starts)), starts, ends))

        piece = own["document"].to_numpy()
        spans = _as_written(np.stack([starts, ends - 1]) - text.sentence_starts[rows], own)
        first, last = spans + own["start"].to_numpy() + pieces["offset"].to_numpy()[piece]
        columns = [
            *(pieces[name].take(piece) for name in ("source", "id")),
            *(first, last + 1, written, written_source_words(asked)),
            *judged.columns,
            pc.coalesce(own["original"], own["text"]),
        ]
        return pa.table(columns, schema=ANNOTATIONS), piece

    def _worth_tagging(self, sentences: pa.Table) -> pa.Table:
        """Those that hold a source word or a corrected phrase."""
        codes = encode("\n".join(["", *sentences["text"].to_pylist(), ""]))
        _, starts = self._sought.locate(codes, build_suffixes(codes))
        rows = np.flatnonzero(codes == NEWLINE).searchsorted(starts) - 1
        return sentences.take(np.unique(rows))

    def _spans(self, shard: Shard) -> tuple[Ints, Ints, pa.Array]:
        """One phrase for each end: that of the longest source word, or a longer corrected one."""
        matches = shard.locate(Locator(self._heads))
        mined = np.stack(candidate_spans(shard.text, self._heads, *matches))
        rows, starts, ends = Finder(self._corrections["normalised"].to_pylist()).find(shard)
        corrected = np.stack([starts, ends, len(self._heads) + rows])
        spans = np.hstack([corrected, _one_an_end(mined, -self._heads.lengths[mined[2]])])
        spans = _one_an_end(spans, spans[0])
        starts, ends, heads = spans[:, np.argsort(spans[0], kind="stable")]
        words = self._heads.strings.to_pylist()
        words += normalise(self._corrections["source_word"].to_pylist())
        return starts, ends, pa.array(words, pa.string()).take(heads)

    def _judge(self, asked: pa.Table, found: Mentions) -> pa.Table:
        if not isinstance(self._model, FullModel):
            # The paper's model cannot do without its clusters and attributes.
            return self._classifier.judge(asked)
        parts = parse(asked["phrase"].to_pylist(), asked["source_word"].to_pylist())
        contexts = Contexts.from_table(gather_contexts([found]), len(asked))
        judged = self._model.judge(Evidence(parts, contexts))
        return apply_corrections(judged, asked["phrase"], self._corrections)


def _one_an_end(spans: Ints, ranks: Ints) -> Ints:
    """Of the columns (start, end, source word) that share an end, the first of the lowest rank."""
    order = np.lexsort((ranks, spans[1]))
    return spans[:, order[starts_run(spans[1, order])]]


def _as_written(places: Ints, sentences: pa.Table) -> Ints:
    """Places in each sentence's `text`, a column each, allowing for what was dropped from it."""
    extents = pc.subtract(sentences["end"], sentences["start"])
    for row in np.flatnonzero(pc.not_equal(extents, pc.utf8_length(sentences["text"]))).tolist():
        places[:, row] = original_offsets(sentences["original"][row].as_py())[places[:, row]]
    return places
