"""JSON Lines, or one JSON array. Arrow's own reader would turn date strings into times."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, TextIO

import msgspec
import pyarrow as pa

from mingci.tables.cells import cell_text
from mingci.tables.headers import Layout
from mingci.tables.streams import MAX_LINE_CHARACTERS, UnreadableError, read_lines, split_lines


def is_json(head: str) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*"', head))


def read_json(
    text: TextIO, layout: Layout, skipped: Counter[str]
) -> Iterator[tuple[pa.Table, int]]:
    """Tables with JSON's types, each with the number of its first row."""
    keys: dict[str, None] = {}
    done = 0
    while chunk := read_lines(text):
        if not done and re.match(r"\s*(\[|\{\s*\n)", chunk):
            values = _decode_whole(chunk + text.read(MAX_LINE_CHARACTERS), text)
        else:
            values = _decode_lines(split_lines(chunk), done + 1)
        for place, value in enumerate(values):
            if isinstance(value, dict):
                continue
            if not (isinstance(value, str) and layout.bare):
                raise UnreadableError(f"row {done + place + 1} is not a JSON object. Give it keys.")
            values[place] = {layout.bare[0]: value}
        keys |= dict.fromkeys(chain.from_iterable(values))
        if keys:
            columns = [_column([value.get(key) for value in values]) for key in keys]
            yield pa.table(columns, names=layout.names(list(keys))), done + 1
        else:
            skipped.update(["empty rows"] * len(values))
        done += len(values)


def _decode_whole(start: str, rest: TextIO) -> list[Any]:
    if rest.read(1):
        raise UnreadableError(
            f"it is one JSON value of over {MAX_LINE_CHARACTERS:,} characters. Use JSON Lines."
        )
    whole = _decode(start, 1)
    return whole if isinstance(whole, list) else [whole]


def _decode_lines(lines: Sequence[str], first: int) -> list[Any]:
    try:
        return list(map(msgspec.json.decode, lines))
    except (msgspec.DecodeError, RecursionError):
        return [_decode(line.rstrip() or "{}", number) for number, line in enumerate(lines, first)]


def _decode(text: str, line: int) -> Any:
    """Slower than msgspec, but it takes the NaN and the half emoji that scrapers write."""
    try:
        return json.loads(text, strict=False, parse_constant=lambda _: None)
    except (ValueError, RecursionError) as error:
        line += getattr(error, "lineno", 1) - 1
        cause = getattr(error, "msg", "too large a value")
        raise UnreadableError(f"line {line} is not valid JSON ({cause}). Mend it.") from error


def _column(values: list[Any]) -> pa.Array:
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError):
        texts = (
            None if value is None else re.sub("[\ud800-\udfff]", "\ufffd", cell_text(value))
            for value in values
        )
        return pa.array(texts, pa.string())
