"""What the labelled phrases say about another phrase with the same source word or modifier."""

from collections.abc import Iterator
from typing import Self

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.arrays import Floats, Ints, offsets, spread
from mingci.metaphor.encoding import likeness_vectors
from mingci.metaphor.verdicts import LABELS

_SHARPNESS = 7
_BLOCK = 1024


class Precedents(msgspec.Struct):
    """Sorted by source word, so that each one's phrases are a range."""

    phrases: list[str]
    source_words: list[str]
    modifiers: list[str]
    bounds: Ints
    modifier_ids: Ints
    labels: Ints
    folds: Ints

    @classmethod
    def of(cls, parts: pa.Table, labels: Ints, folds: Ints) -> Self:
        order = pc.sort_indices(parts["source_word"]).to_numpy()
        heads, modifiers = (
            parts[name].take(order).combine_chunks().dictionary_encode()
            for name in ("source_word", "modifier")
        )
        return cls(
            parts["phrase"].take(order).to_pylist(),
            heads.dictionary.to_pylist(),
            modifiers.dictionary.to_pylist(),
            offsets(np.bincount(heads.indices.to_numpy())),
            modifiers.indices.to_numpy(),
            labels[order].astype(np.int8),
            folds[order].astype(np.int8),
        )

    def table(self) -> pa.Table:
        heads = np.repeat(np.arange(len(self.source_words)), np.diff(self.bounds))
        return pa.table(
            {
                "phrase": self.phrases,
                "source_word": pa.array(self.source_words).take(heads),
                "modifier": pa.array(self.modifiers).take(self.modifier_ids),
                "label": pa.array(LABELS).take(self.labels),
            }
        )

    def updated(self, parts: pa.Table, labels: Ints, folds: Ints) -> Self:
        """With these precedents too, which replace any of the same phrase."""
        old = self.table().drop_columns("label")
        keep = ~pc.is_in(old["phrase"], parts["phrase"].combine_chunks()).to_numpy()
        return self.of(
            pa.concat_tables([old.filter(keep), parts.select(old.column_names)]),
            np.append(self.labels[keep], labels),
            np.append(self.folds[keep], folds),
        )

    def votes(self, parts: pa.Table, unseen_folds: Ints) -> Floats:
        """Each label's share by source word, by source word and like modifier, and by modifier.

        A phrase does not see the precedents in its `unseen_folds` entry; -1 hides none.
        """
        by_head, by_likeness = np.zeros((2, len(parts), len(LABELS)), np.float32)
        one_hot = np.eye(len(LABELS), dtype=np.float32)[self.labels]
        for rows, own, likeness in self._compare(parts):
            is_seen = unseen_folds[rows, None] != self.folds[own]
            by_head[rows] = is_seen @ one_hot[own]
            by_likeness[rows] = (np.exp(_SHARPNESS * (likeness - 1)) * is_seen) @ one_hot[own]

        # One more modifier and fold than there are, for the -1 of each.
        tally = np.zeros(
            (len(self.modifiers) + 1, max(self.folds.max(), unseen_folds.max()) + 2, 4)
        )
        np.add.at(tally, (self.modifier_ids, self.folds, self.labels), 1)
        ids = _places(parts["modifier"], self.modifiers)
        by_modifier = tally[ids].sum(axis=1) - tally[ids, unseen_folds]
        shares = (_shares(by_head, 1), _shares(by_likeness, 0.02), _shares(by_modifier, 1))
        return np.hstack(shares, dtype=np.float32)

    def nearest(self, parts: pa.Table, count: int) -> list[tuple[str, str, float]]:
        """For one phrase, those of its source word with the likest modifiers, and their labels."""
        return [
            (self.phrases[own[at]], LABELS[self.labels[own[at]]], float(likeness[0, at]))
            for _, own, likeness in self._compare(parts)
            for at in np.argsort(-likeness[0], kind="stable")[:count]
        ]

    def _compare(self, parts: pa.Table) -> Iterator[tuple[Ints, Ints, Floats]]:
        """For each source word: its rows in `parts`, its precedents, and their likeness."""
        heads = _places(parts["source_word"], self.source_words)
        order = np.argsort(heads, kind="stable")[np.count_nonzero(heads < 0) :]
        present, firsts = np.unique(heads[order], return_index=True)
        wanted = np.unique(
            self.modifier_ids[spread(self.bounds[present], self.bounds[present + 1])[1]]
        )
        theirs = likeness_vectors([self.modifiers[each] for each in wanted.tolist()])
        places = np.searchsorted(wanted, self.modifier_ids)
        modifiers = parts["modifier"].combine_chunks().dictionary_encode()
        ours, ids = likeness_vectors(modifiers.dictionary.to_pylist()), modifiers.indices.to_numpy()
        for head, rows in zip(present, np.split(order, firsts[1:]), strict=False):
            own = np.arange(self.bounds[head], self.bounds[head + 1])
            for start in range(0, len(rows), _BLOCK):
                block = rows[start : start + _BLOCK]
                yield block, own, ours[ids[block]] @ theirs[places[own]].T


def _places(words: pa.ChunkedArray, known: list[str]) -> Ints:
    places: Ints = pc.index_in(words, pa.array(known, pa.string())).fill_null(-1).to_numpy()
    return places


def _shares(tally: Floats, prior: float) -> Floats:
    """Logarithms that are all zero where there is no precedent."""
    logs: Floats = np.log1p(tally / prior)
    return logs
