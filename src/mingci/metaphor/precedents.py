"""What the labelled phrases say about another phrase with the same source word or modifier."""

import zlib
from typing import Self

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.arrays import Floats, Ints
from mingci.metaphor.encoding import Encoded
from mingci.metaphor.examples import Examples
from mingci.metaphor.verdicts import LABELS


class Precedents(msgspec.Struct):
    modifiers: Examples
    """Their kinds are the labels."""
    folds: Ints
    packed_phrases: bytes
    """Compressed, since they are many, and a verdict does not need them."""

    @classmethod
    def of(cls, parts: pa.Table, labels: Ints, folds: Ints) -> Self:
        order = pc.sort_indices(parts["source_word"]).to_numpy()
        heads, modifiers, phrases = (
            parts[name].take(order).combine_chunks()
            for name in ("source_word", "modifier", "phrase")
        )
        return cls(
            Examples.of(heads, modifiers, labels[order]),
            folds[order].astype(np.int8),
            zlib.compress(msgspec.msgpack.encode(phrases.to_pylist())),
        )

    def __len__(self) -> int:
        return len(self.folds)

    def phrases(self) -> list[str]:
        return msgspec.msgpack.decode(zlib.decompress(self.packed_phrases), type=list[str])

    def table(self) -> pa.Table:
        own = self.modifiers
        heads = np.repeat(np.arange(len(own.source_words)), np.diff(own.bounds))
        return pa.table(
            {
                "phrase": self.phrases(),
                "source_word": pa.array(own.source_words).take(heads),
                "modifier": pa.array(own.words).take(own.word_ids),
                "label": pa.array(LABELS).take(own.kinds),
            }
        )

    def updated(self, parts: pa.Table, labels: Ints, folds: Ints) -> Self:
        """With these precedents too, which replace any of the same phrase."""
        if not len(parts):
            return self
        old = self.table().drop_columns("label")
        keep = ~pc.is_in(old["phrase"], parts["phrase"].combine_chunks()).to_numpy()
        return self.of(
            pa.concat_tables([old.filter(keep), parts.select(old.column_names)]),
            np.append(self.modifiers.kinds[keep], labels),
            np.append(self.folds[keep], folds),
        )

    def votes(self, encoded: Encoded, folds: Ints | None = None) -> Floats:
        """From the phrases of the same source word, and then from those of the same modifier.

        With `folds`, a phrase does not see the precedents of its own.
        """
        own, modifiers = self.modifiers, encoded.modifiers
        # A precedent whose modifier is not asked about counts in a spare first row.
        rows = pc.index_in(pa.array(own.words), modifiers.words).fill_null(-1).to_numpy() + 1
        fold_count = 1 if folds is None else max(self.folds.max(), folds.max()) + 1
        shape = (len(modifiers.words) + 1, fold_count, len(LABELS))
        cells = np.ravel_multi_index(
            (rows[own.word_ids], self.folds % fold_count, own.kinds), shape
        )
        tally = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)[1:]
        by_modifier = tally.sum(axis=1)[modifiers.ids]
        if folds is not None:
            by_modifier -= tally[modifiers.ids, folds]
        by_head = own.votes(
            encoded.heads, modifiers, None if folds is None else (folds, self.folds)
        )
        return np.hstack([by_head, np.log1p(by_modifier) / 2], dtype=np.float32)

    def nearest(self, encoded: Encoded, count: int) -> list[tuple[str, str, float]]:
        """For one phrase, those of its source word with the likest modifiers, and their labels."""
        for _, own, [likeness] in self.modifiers.compare(encoded.heads, encoded.modifiers):
            phrases, labels = self.phrases()[own], self.modifiers.kinds[own]
            order = np.argsort(-likeness, kind="stable")[:count]
            return [(phrases[at], LABELS[labels[at]], float(likeness[at])) for at in order]
        return []
