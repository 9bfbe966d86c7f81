"""Everything that a model may know of a phrase: its parts, its cluster and its attributes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.arrays import Flags, Floats, Ints, offsets

if TYPE_CHECKING:
    from mingci.metaphor.contexts import Contexts

FEATURES = pa.schema(
    [
        ("phrase_id", pa.int32()),
        ("hits", pa.int64()),
        ("cluster", pa.int32()),
        ("cluster_size", pa.int32()),
        ("has_source_word", pa.bool_()),
        ("low_frequency_share", pa.float32()),
        ("adjectival_share", pa.float32()),
        ("attribute_count", pa.int32()),
        # The counts that are not zero. The threshold T is the model's to learn.
        ("attribute_hits", pa.list_(pa.int64())),
    ]
)


@dataclass(frozen=True)
class Evidence:
    """Row by row: PARTS, with FEATURES if a backend was searched, and any contexts."""

    table: pa.Table
    contexts: "Contexts | None" = None

    @classmethod
    def of(cls, phrases: pa.Table, features: pa.Table, contexts: "Contexts") -> Self:
        columns = dict(zip(phrases.column_names, phrases.columns, strict=True))
        return cls(pa.table(columns | {n: features[n] for n in FEATURES.names[1:]}), contexts)

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        """Shards of one run as one. Their clusters are numbered anew, to stay apart."""
        from mingci.metaphor.contexts import Contexts

        table = pa.concat_tables([part.table for part in parts])
        shards = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        clusters = pc.add(pc.multiply(table["cluster"].cast(pa.int64()), len(parts)), shards)
        table = table.set_column(table.column_names.index("cluster"), "cluster", clusters)
        return cls(table, Contexts.stack([part.contexts for part in parts if part.contexts]))

    def __len__(self) -> int:
        return len(self.table)

    @property
    def is_searched(self) -> bool:
        return "hits" in self.table.column_names

    @property
    def is_phrase(self) -> Flags:
        """Whether each row is a modifier and a source word."""
        flags: Flags = pc.not_equal(self.table["modifier"], "").to_numpy()
        return flags

    def take(self, rows: Ints) -> Self:
        return type(self)(self.table.take(rows), self.contexts and self.contexts.take(rows))

    def in_sentences(self, sentences: pa.ChunkedArray, *, user_words: Sequence[str] = ()) -> Self:
        """Where a row's sentence holds its phrase, that sentence alone is its context."""
        if not pc.any(pc.not_equal(sentences, "")).as_py():
            return self
        from mingci.metaphor.contexts import Contexts

        phrases = self.table["phrase"].to_pylist()
        contexts = Contexts.of_sentences(phrases, sentences.to_pylist(), user_words=user_words)
        if self.contexts:
            rows = np.arange(len(self)) + len(self) * (contexts.snippet_counts == 0)
            contexts = Contexts.stack([contexts, self.contexts]).take(rows)
        return type(self)(self.table, contexts)


def assemble_features(
    phrases: pa.Table,
    hits: Ints,
    clusters: pa.Table,
    attributes: pa.Table,
    attribute_hits: pa.Table,
) -> pa.Table:
    sizes = pc.value_counts(attributes["source_word"])
    count = sizes.field("counts").take(pc.index_in(phrases["source_word"], sizes.field("values")))
    bounds = offsets(np.bincount(attribute_hits["phrase_id"].to_numpy(), minlength=len(phrases)))
    lists = pa.ListArray.from_arrays(bounds, attribute_hits["gap_hits"].combine_chunks())
    columns = [clusters["phrase_id"], hits, *clusters.columns[1:], count.fill_null(0), lists]
    return pa.table(columns, schema=FEATURES)


def attribute_share(table: pa.Table, threshold: int) -> Floats:
    """The share of the source word's attributes with over T hits, and -1 where it has none."""
    lists = table["attribute_hits"].combine_chunks()
    is_over = lists.flatten().to_numpy() > threshold
    shared = np.bincount(pc.list_parent_indices(lists).to_numpy(), is_over, len(table))
    count = table["attribute_count"].to_numpy()
    return np.where(count > 0, shared / np.maximum(count, 1), -1).astype(np.float32)


def learn_attribute_threshold(table: pa.Table, is_metaphor: Floats) -> int:
    """The T at which having an attribute says most about the label. Backends differ in scale."""
    counts = table["attribute_hits"].combine_chunks().flatten().to_numpy()
    quantiles = np.quantile(np.append(counts, 0), [0, 0.25, 0.5, 0.75, 0.9], method="lower")

    def association(threshold: int) -> float:
        share = np.maximum(attribute_share(table, threshold), 0)
        return abs(float(share @ (is_metaphor - is_metaphor.mean()))) / (float(share.std()) + 1e-9)

    return max(map(int, quantiles), key=association)


def cluster_columns(table: pa.Table) -> Floats:
    """The four cluster features from 0 to about 1, and whether they are missing."""
    size, *others = (
        table[name].cast(pa.float32()).fill_null(0).to_numpy() for name in FEATURES.names[3:7]
    )
    return np.column_stack([np.log1p(size) / 4, *others, size == 0])
