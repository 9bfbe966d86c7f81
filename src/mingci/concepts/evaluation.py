"""The paper's five metrics, from a confusion matrix."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

CONFUSION = pa.schema([("cluster", pa.int32()), ("class", pa.string()), ("nouns", pa.int64())])
SCORES = pa.schema(dict.fromkeys(["accuracy", "precision", "recall", "f", "fallout"], pa.float64()))


class Contingency(NamedTuple):
    """Pairs of nouns that share both cluster and class, a cluster only, a class only, neither."""

    a: int
    b: int
    c: int
    d: int

    def scores(self) -> dict[str, float]:
        """The paper's formulas 4 to 7."""
        a, b, c, d = self
        return {
            "precision": a / max(a + b, 1),
            "recall": a / max(a + c, 1),
            "f": 2 * a / max(2 * a + b + c, 1),
            "fallout": b / max(b + d, 1),
        }


def confuse(clusters: Sequence[int | None], classes: Sequence[str]) -> pa.Table:
    """The cells that are not 0. A noun with an empty class is left out."""
    cells = Counter(cell for cell in zip(clusters, classes, strict=True) if cell[1])
    rows = [dict(zip(CONFUSION.names, (*cell, n), strict=True)) for cell, n in cells.items()]
    table = pa.Table.from_pylist(rows, CONFUSION)
    return table.sort_by([("cluster", "ascending"), ("class", "ascending")])


def contingency(confusion: pa.Table) -> Contingency:
    """An unassigned noun shares a cluster with no other."""
    assigned = confusion.drop_null()
    both = _pairs(assigned["nouns"].to_pylist())
    clustered = _pairs(_by(assigned, "cluster", "sum"))
    classed = _pairs(_by(confusion, "class", "sum"))
    every = _pairs([sum(confusion["nouns"].to_pylist())])
    return Contingency(both, clustered - both, classed - both, every - clustered - classed + both)


def score(confusion: pa.Table) -> pa.Table:
    """One row, or none if no noun has a class. An unassigned noun counts as wrong."""
    if not len(confusion):
        return SCORES.empty_table()
    right = sum(_by(confusion.drop_null(), "cluster", "max"))
    accuracy = right / pc.sum(confusion["nouns"]).as_py()
    return pa.Table.from_pylist([{"accuracy": accuracy} | contingency(confusion).scores()], SCORES)


def _by(confusion: pa.Table, key: str, function: str) -> list[int]:
    values: list[int] = confusion.group_by(key).aggregate([("nouns", function)])[1].to_pylist()
    return values


def _pairs(sizes: list[int]) -> int:
    return sum(size * (size - 1) // 2 for size in sizes)
