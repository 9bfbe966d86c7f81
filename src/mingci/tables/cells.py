"""Cells as text, and text that a spreadsheet will not take for a formula."""

import datetime
from collections.abc import Sequence
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

# The apostrophes are part of the pattern so that adding one can always be undone.
_FORMULA = r"'*[=+\-@\t\r]"
_NUMBER = r"^[+\-][0-9.,]*([eE][+\-]?[0-9]+)?%?$"
_INVISIBLE = "\0\x1a\u200b\u2060\ufeff"
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001)))) + _INVISIBLE


def cell_text(value: object) -> str:
    """A value as the user would have typed it."""
    match value:
        case str():
            return value
        case bytes():
            return value.decode(errors="backslashreplace")
        case None:
            return ""
        case float() if value.is_integer() and abs(value) < 1e21:
            return str(int(value))
        case bool() | list() | dict():
            return msgspec.json.encode(value).decode()
        case datetime.datetime() if value.time() == datetime.time():
            return str(value.date())
    return str(value)


def python_values(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    if pa.types.is_float32(column.type):
        # Through text, or 0.3 would come out as 0.30000001192092896.
        column = column.cast(pa.string()).cast(pa.float64())
    elif pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us", column.type.tz), safe=False)
    # Asking for dictionaries makes every type five times slower.
    maps = "lossy" if pa.types.is_nested(column.type) else None
    values: list[Any] = column.to_pylist(maps_as_pydicts=maps)
    return values


def text_column(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Any column as strings, with nulls as empty ones."""
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if pa.types.is_nested(column.type) or "binary" in str(column.type):
        return pa.array(map(cell_text, python_values(column)), pa.string())
    if pa.types.is_timestamp(column.type):
        coded = column.dictionary_encode(null_encoding="encode")
        days = pa.array(map(cell_text, python_values(coded.dictionary)), pa.string())
        return days.take(coded.indices)
    column = column.cast(pa.string())
    return column.fill_null("") if column.null_count else column


def text_table(rows: Sequence[Sequence[str]], names: Sequence[str]) -> pa.Table:
    """Rows of strings as a table. Short rows are filled out with empty cells."""
    columns = [
        pa.array([row[place] if place < len(row) else "" for row in rows], pa.string())
        for place in range(len(names))
    ]
    return pa.table(columns, names=list(names))


def strip(column: pa.Array) -> pa.Array:
    return pc.utf8_trim(column, _SPACES)


def is_filled(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Whether each cell holds more than space."""
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        return pc.binary_length(strip(text_column(column))).cast(pa.bool_())
    return column.is_valid()


def escape_formulas(column: pa.Array) -> pa.Array:
    """An apostrophe before whatever a spreadsheet would compute. Numbers stay as they are."""
    is_formula = pc.match_substring_regex(column, f"^{_FORMULA}")
    if not is_formula.true_count:
        return column
    is_formula = pc.and_not(is_formula, pc.match_substring_regex(column, _NUMBER))
    return pc.if_else(is_formula, pc.utf8_replace_slice(column, 0, 0, "'"), column)


def unescape_formulas(column: pa.Array) -> pa.Array:
    if not pc.any(pc.starts_with(column, "'")).as_py():
        return column
    return pc.replace_substring_regex(column, f"^'({_FORMULA})", r"\1")
