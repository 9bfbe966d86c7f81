"""Evidence as the stages of a run have stored it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.arrays import NO_INTS, Flags
from mingci.metaphor.contexts import Contexts
from mingci.metaphor.features import Evidence
from mingci.metaphor.paper import cluster_mates
from mingci.metaphor.phrases import rows_of
from mingci.store.outputs import Output


@dataclass(frozen=True)
class SavedEvidence:
    """One shard of whole source words."""

    phrases: Output
    contexts: Output
    features: Output

    @property
    def key(self) -> str:
        """The key of the features covers the other two."""
        return self.features.key

    def read(self, *, in_context: Flags | None = None) -> Evidence:
        """Given `in_context`, the other phrases' contexts are left out, which is quicker."""
        table = self.contexts.read()
        if in_context is not None:
            table = table.filter(in_context[table["phrase_id"].to_numpy()])
        contexts = Contexts.from_table(table, self.phrases.rows)
        return Evidence.of(self.phrases.read(), self.features.read(), contexts)


def labelled_evidence(
    shards: Sequence[SavedEvidence], labels: pa.Table, *, with_mates: bool = False
) -> tuple[Evidence, pa.Table]:
    """The labelled phrases that the shards hold, and their labels, in the order of the labels.

    `with_mates` appends to the evidence the other phrases that vote in their clusters.
    """
    parts, places = [], []
    for shard in shards:
        evidence = shard.read()
        rows = rows_of(labels, evidence.table)
        own, mates = rows.drop_null().to_numpy(), NO_INTS
        if with_mates:
            mates = np.setdiff1d(cluster_mates(evidence.table.take(own), evidence.table), own)
        parts.append(evidence.take(np.append(own, mates)))
        places += [np.flatnonzero(pc.is_valid(rows)), np.full(len(mates), len(labels))]
    found = np.concatenate(places)
    ordered = Evidence.stack(parts).take(np.argsort(found, kind="stable"))
    return ordered, labels.take(np.sort(found[found < len(labels)]))
