"""Concepts: the clusters of nouns, the tree above them, and their names."""

from typing import Any

import numpy as np
import pyarrow as pa

from mingci.arrays import Flags, Floats
from mingci.concepts.bisection import RepeatedBisection, cluster_sums, merges
from mingci.concepts.weights import weight_matrix
from mingci.errors import MingciError
from mingci.settings import Method

CONCEPTS = pa.schema(
    [
        ("noun", pa.string()),
        ("cluster", pa.int32()),
        ("similarity", pa.float32()),
        ("pairs", pa.int64()),
        ("evidence", pa.string()),
    ]
)
TREE = pa.schema(
    [
        ("node", pa.int32()),
        ("parent", pa.int32()),
        ("height", pa.float32()),
        ("size", pa.int32()),
        ("name", pa.string()),
        ("measure_words", pa.list_(pa.string())),
        ("typical_nouns", pa.list_(pa.string())),
    ]
)

_TELLING_WORDS = 3
_TYPICAL_NOUNS = 8
_NOUNS_IN_NAME = 3


def group_nouns(
    nouns: pa.Table, vectors: Floats, *, clusters: int | None, method: Method, seed: int
) -> pa.Table:
    """A row a noun, in order. Clusters are numbered from the largest."""
    is_placed = vectors.any(axis=1)
    placed = int(is_placed.sum())
    count = clusters or min(max(round((placed / 2) ** 0.5), 2), placed)
    if not 0 < count <= placed:
        fewer = f"ask for --clusters {placed} or fewer, or " if placed else ""
        raise MingciError(
            f"Only {placed:,} of the {len(nouns):,} nouns have evidence that tells them apart; "
            f"{fewer}give a larger --corpus or other --nouns."
        )
    refine = "rows" if method == "paper" else "clusters"
    model = RepeatedBisection(count, refine=refine, random_state=seed % 2**32).fit(vectors)
    by_size = np.argsort(-np.bincount(model.labels_[is_placed]), kind="stable")
    similarity = np.einsum("ij,ij->i", vectors, model.cluster_centers_[model.labels_])
    evidence = np.select(
        [~is_placed, nouns["pairs"].to_numpy() > 0, nouns["is_listed"].to_numpy()],
        ["none", "attested", "listed"],
        "inferred",
    )
    columns = [
        nouns["noun"],
        pa.array(np.argsort(by_size)[model.labels_], mask=~is_placed),
        pa.array(similarity, mask=~is_placed),
        nouns["pairs"],
        evidence,
    ]
    return pa.table(columns, schema=CONCEPTS)


def build_tree(concepts: pa.Table, vectors: Floats, weights: pa.Table) -> pa.Table:
    """The clusters, as nodes of height 0, and then each join of two nodes, up to the root.

    A node's height is the I2 that all joins so far have lost, for each noun.
    """
    is_placed = concepts["cluster"].is_valid().to_numpy()
    profiles, measure_words = weight_matrix(weights, concepts["noun"].to_pylist())
    concepts, vectors, profiles = (
        concepts.filter(is_placed),
        vectors[is_placed],
        profiles[is_placed],
    )
    labels = concepts["cluster"].to_numpy().copy()
    # Of two equally central nouns, the commoner makes the better name.
    familiarity = np.log(concepts["pairs"].to_numpy() + 2) ** 0.25
    overall = (profiles**2).mean(axis=0)

    def describe(is_member: Flags, height: float) -> dict[str, Any]:
        members = np.flatnonzero(is_member)
        shares = (profiles[members] ** 2).mean(axis=0)
        telling = shares * np.log1p(shares / np.maximum(overall, 1e-9))
        best = np.argsort(-telling, kind="stable")[:_TELLING_WORDS]
        words = [measure_words[at] for at in best if telling[at] > 0.05 * telling.max()]
        rows = vectors[members]
        central = np.argsort(-(rows @ rows.sum(axis=0)) * familiarity[members], kind="stable")
        typical = concepts["noun"].take(members[central[:_TYPICAL_NOUNS]]).to_pylist()
        name = "：".join(filter(None, ["·".join(words), "、".join(typical[:_NOUNS_IN_NAME])]))
        return dict(zip(TREE.names[2:], (height, len(members), name, words, typical), strict=True))

    sums = cluster_sums(vectors, labels)
    nodes = [describe(labels == cluster, 0) for cluster in range(len(sums))]
    tops, lost = list(range(len(sums))), 0.0
    for kept, gone, loss in merges(sums):
        nodes[tops[kept]]["parent"] = nodes[tops[gone]]["parent"] = len(nodes)
        tops[kept], labels[labels == gone] = len(nodes), kept
        lost += loss
        nodes.append(describe(labels == kept, lost / len(labels)))
    return pa.Table.from_pylist([row | {"node": at} for at, row in enumerate(nodes)], TREE)
