"""CSV, TSV and bare lists. Arrow parses the regular stretches, and `csv` the ragged ones."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TextIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mingci.tables.cells import text_table, unescape_formulas
from mingci.tables.headers import HEAD_ROWS, Layout, extent
from mingci.tables.streams import MAX_LINE_CHARACTERS, UnreadableError, read_lines, split_lines

_DELIMITERS = ",\t;|，"
_FENCE = re.compile(r"\A```\w*(?=\s)|^```(?=\s*\Z)", re.MULTILINE)


def read_delimited(
    text: TextIO, layout: Layout, skipped: Counter[str], *, delimiter: str
) -> Iterator[tuple[pa.Table, int]]:
    """Tables of strings, each with the number of its first row. `delimiter` is a first guess."""
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    chunk = _unfenced(read_lines(text))
    head = split_lines(chunk)[:HEAD_ROWS]
    delimiter = _choose_delimiter(head, layout, delimiter)
    names, done = layout.split_head(list(csv.reader(head, delimiter=delimiter)), skipped)
    names = unescape_formulas(pa.array(names)).to_pylist()
    above = csv.reader(head, delimiter=delimiter)
    list(islice(above, done))
    chunk = chunk[sum(map(len, head[: above.line_num])) :]
    while True:
        table = _parse_regular(chunk, names, delimiter)
        if table is None:
            table = text_table(_parse_ragged(chunk, text, len(names), delimiter, done), names)
        yield pa.table([unescape_formulas(column) for column in table], names=names), done + 1
        done += len(table)
        if not (chunk := _unfenced(read_lines(text))):
            return


def _unfenced(chunk: str) -> str:
    """A table pasted from Markdown, with the code fences around it as empty rows."""
    return _FENCE.sub("", chunk) if "```" in chunk else chunk


def _choose_delimiter(head: Sequence[str], layout: Layout, guess: str) -> str:
    def merit(delimiter: str) -> tuple[int, bool]:
        rows = list(csv.reader(head, delimiter=delimiter))
        header = layout.find_header(rows)
        if header is not None:
            return len(layout.places(rows[header])), len(rows[header]) > 1
        return 0, min((len(row) for row in rows if extent(row)), default=0) > 1

    # A full-width comma is ordinary text unless a header shows otherwise.
    best = max(guess + _DELIMITERS, key=merit)
    return guess if best == "，" and not merit(best)[0] else best


def _parse_regular(chunk: str, names: Sequence[str], delimiter: str) -> pa.Table | None:
    """The chunk's rows, if each is one line with the right number of soundly quoted cells."""
    if not delimiter.isascii() or chunk.startswith("\ufeff"):
        return None
    if '"' in chunk:
        # Arrow would drop stray quotes, or swallow the following rows, without a word.
        cell = rf'("([^"\r\n]|"")*"|[^"{delimiter}\r\n][^{delimiter}\r\n]*|)'
        pattern = rf"^{cell}([{delimiter}\r\n]{cell})*$"
        if not pc.match_substring_regex(pa.array([chunk]), pattern).true_count:
            return None
    data = chunk.encode()
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=False, block_size=len(data) + 1
            ),
            pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None


def _parse_ragged(
    chunk: str, text: TextIO, width: int, delimiter: str, done: int
) -> list[list[str]]:
    """The chunk's rows, reading on in `text` if it ends inside a quoted cell."""
    lines = split_lines(chunk)
    count = len(lines)

    def all_lines() -> Iterator[str]:
        yield from lines[:count]
        while line := read_lines(text, 0):
            lines.append(line)
            yield line

    reader = csv.reader(all_lines(), delimiter=delimiter, strict=True)
    rows: list[list[str]] = []
    is_sound = True
    try:
        while reader.line_num < count:
            rows.append(next(reader))
    except csv.Error as error:
        if delimiter != "\t":
            raise UnreadableError(
                f"row {done + len(rows) + 1} has a stray or unclosed quotation mark. "
                "Put its cell in quotes and double the marks inside."
            ) from error
        is_sound = False
    if delimiter == "\t" and (not is_sound or len(rows) < len(lines)):
        # Most TSV has no quoting: a quotation mark there is text, and a line is a row.
        plain = [line.rstrip("\r\n").split("\t") for line in lines]
        if not is_sound or (width > 1 and all(len(row) == width or row == [""] for row in plain)):
            rows = plain
    for number, row in enumerate(rows, done + 1):
        if len(row) > width and extent(row) > width:
            raise UnreadableError(
                f"row {number} has {extent(row)} cells, but the table has {width} columns. "
                f"Put quotes round a cell that holds {delimiter!r}, or name the further column."
            )
    return rows
