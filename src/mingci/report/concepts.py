"""The concepts report: a dendrogram, a heat map of measure words, and the confusion matrix."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np
import pyarrow as pa

from mingci.concepts.bisection import cluster_sums
from mingci.concepts.weights import weight_matrix
from mingci.report.page import render
from mingci.settings import Method

Node = dict[str, Any]

_ROW_HEIGHT = 24
_TREE_WIDTH = 480
_MARGIN = 12
_HEAT_COLUMNS = 30
_CLASS_COLUMNS = 100


def concepts_page(
    *,
    concepts: pa.Table,
    tree: pa.Table,
    weights: pa.Table,
    confusion: pa.Table,
    scores: pa.Table,
    method: Method,
) -> str:
    leaves, joins = _lay_out(tree.to_pylist())
    members = defaultdict(list)
    for row in concepts.sort_by([("similarity", "descending")]).to_pylist():
        members[row["cluster"]].append(row)
    cells: dict[int | None, dict[str, int]] = defaultdict(dict)
    classes: Counter[str] = Counter()
    for row in confusion.to_pylist():
        cells[row["cluster"]][row["class"]] = row["nouns"]
        classes[row["class"]] += row["nouns"]
    # In the order of the rows that they lead, which puts the matches on a diagonal.
    leading = [name for leaf in leaves for name, _ in Counter(cells[leaf["node"]]).most_common(1)]
    shown = dict(classes.most_common(_CLASS_COLUMNS))
    return render(
        "concepts.html",
        method=method,
        leaves=leaves,
        joins=joins,
        tree_height=_ROW_HEIGHT * len(leaves),
        measure_words=_add_shares(leaves, concepts, weights),
        members=members,
        evidence=Counter(concepts["evidence"].to_pylist()),
        scores=next(iter(scores.to_pylist()), None),
        confusion=cells,
        classes={name: shown[name] for name in (*leading, *shown) if name in shown},
    )


def _lay_out(nodes: list[Node]) -> tuple[list[Node], list[Node]]:
    """Give each node an x and a y. Returns the leaves from top to bottom, and the joins."""
    children = defaultdict(list)
    for node in nodes:
        children[node["parent"]].append(node)
        depth = (node["height"] / (nodes[-1]["height"] or 1)) ** 0.5
        node["x"] = round(_MARGIN + _TREE_WIDTH * (1 - depth))
    leaves: list[Node] = []
    pending = [nodes[-1]]
    while pending:
        node = pending.pop()
        pending += reversed(children[node["node"]])
        if not children[node["node"]]:
            node["y"] = _ROW_HEIGHT * (len(leaves) + 0.5)
            leaves.append(node)
    joins = nodes[len(leaves) :]
    for join in joins:
        upper, lower = children[join["node"]]
        join["y"] = round((upper["y"] + lower["y"]) / 2, 1)
        join["path"] = f"M{upper['x']} {upper['y']}H{join['x']}V{lower['y']}H{lower['x']}"
    return leaves, joins


def _add_shares(leaves: list[Node], concepts: pa.Table, weights: pa.Table) -> list[str]:
    """Give each leaf its `shares` of the measure words that matter most, and return those."""
    profiles, words = weight_matrix(weights, concepts["noun"].to_pylist())
    is_placed = concepts["cluster"].is_valid().to_numpy()
    sums = cluster_sums(profiles[is_placed] ** 2, concepts["cluster"].drop_null().to_numpy())
    shares = sums[[leaf["node"] for leaf in leaves], : len(words)]
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-9)
    columns = np.argsort(-shares.max(axis=0), kind="stable")[:_HEAT_COLUMNS]
    columns = columns[np.argsort(shares[:, columns].argmax(axis=0), kind="stable")]
    for leaf, row in zip(leaves, shares[:, columns].tolist(), strict=True):
        leaf["shares"] = row
    return [words[column] for column in columns]
