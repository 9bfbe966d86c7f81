"""Running text with its annotations highlighted."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from mingci.arrays import Ints
from mingci.report.page import render

Mark = dict[str, Any]


def annotated_page(shards: Iterable[tuple[pa.Table, pa.Table, Ints]]) -> str:
    """From tables of PIECES, each with its ANNOTATIONS and the piece of each of those."""
    return render("annotated.html", pieces=(each for shard in shards for each in _pieces(*shard)))


def _pieces(pieces: pa.Table, annotations: pa.Table, rows: Ints) -> Iterator[dict[str, Any]]:
    marks = defaultdict(list)
    for row, mark in zip(
        rows.tolist(), annotations.drop_columns("sentence").to_pylist(), strict=True
    ):
        marks[row].append(mark)
    for row, piece in enumerate(pieces.select(["id", "title", "text", "offset"]).to_pylist()):
        yield piece | {"runs": _runs(piece["text"], piece["offset"], marks[row])}


def _runs(text: str, offset: int, marks: list[Mark]) -> Iterator[tuple[str, Mark | None]]:
    """The whole text, in order. Where two marks overlap, the second gets what the first left."""
    done = 0
    for mark in marks:
        start, end = max(mark["start"] - offset, done), mark["end"] - offset
        if start < end:
            yield text[done:start], None
            yield text[start:end], mark
            done = end
    yield text[done:], None
