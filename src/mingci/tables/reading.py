"""The one table reader: CSV, TSV, bare lists, XLSX, JSON Lines and Parquet."""

import io
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from mingci.arrays import Ints
from mingci.tables.cells import cell_text, is_filled, text_column, text_table
from mingci.tables.delimited import read_delimited
from mingci.tables.headers import HEAD_ROWS, Layout, extent, unnamed
from mingci.tables.json_lines import is_json, read_json
from mingci.tables.streams import (
    UnreadableError,
    as_text,
    naming,
    open_gzip,
    open_zip,
    suffix_of,
)

JSON_SUFFIXES = frozenset({".jsonl", ".ndjson", ".json"})
WORKBOOK_SUFFIXES = frozenset({".xlsx", ".xlsm", ".xls"})
TABLE_SUFFIXES = JSON_SUFFIXES | WORKBOOK_SUFFIXES | {".csv", ".tsv", ".parquet"}

_BATCH_BYTES = 4 << 20
_Parts = Iterator[tuple[pa.Table, int]]


class Rows(NamedTuple):
    """A table, and each row's number as the user's editor or spreadsheet shows it."""

    table: pa.Table
    numbers: Ints

    def keep(self, is_kept: pa.Array, skipped: Counter[str], reason: str) -> "Rows":
        places = pc.indices_nonzero(is_kept)
        if len(places) == len(self.table):
            return self
        skipped[reason] += len(self.table) - len(places)
        return Rows(self.table.filter(is_kept), self.numbers[places.to_numpy()])


def read_table(path: Path, layout: Layout, skipped: Counter[str]) -> Rows:
    """A whole file, or standard input for `-`."""
    with (
        naming(display_name(path)),
        path.open("rb") if str(path) != "-" else io.BytesIO(sys.stdin.buffer.read()) as file,
    ):
        stream: IO[bytes] = file if file.seekable() else io.BytesIO(file.read())
        name = path.name
        if suffix_of(name) == ".gz":
            stream, name = open_gzip(stream), path.stem
        batches = list(read_batches(stream, suffix_of(name), layout, skipped))
        if not batches:
            return Rows(text_table([], layout.needs[0]), np.zeros(0, np.int64))
        table = _concatenate([batch.table for batch in batches])
    strays = [
        name
        for place, name in enumerate(table.column_names)
        if name == unnamed(place) and not pc.any(is_filled(table[name])).as_py()
    ]
    return Rows(table.drop_columns(strays), np.concatenate([batch.numbers for batch in batches]))


def display_name(path: Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


def read_batches(
    stream: IO[bytes], suffix: str, layout: Layout, skipped: Counter[str]
) -> Iterator[Rows]:
    """A few megabytes at a time, with recognised columns renamed and empty rows left out."""
    if suffix == ".parquet":
        parts = _read_parquet(stream, layout)
    elif suffix in WORKBOOK_SUFFIXES:
        parts = _read_workbook(stream, layout, skipped)
    else:
        parts = _read_text(stream, suffix, layout, skipped)
    for table, first in parts:
        rows = Rows(table, np.arange(first, first + len(table)))
        yield rows.keep(reduce(pc.or_, map(is_filled, table.columns)), skipped, "empty rows")


def _read_text(stream: IO[bytes], suffix: str, layout: Layout, skipped: Counter[str]) -> _Parts:
    with as_text(stream) as text:
        head = text.read(100)
        text.seek(0)
        if suffix in JSON_SUFFIXES or is_json(head):
            yield from read_json(text, layout, skipped)
        else:
            delimiter = "," if suffix == ".csv" else "\t"
            yield from read_delimited(text, layout, skipped, delimiter=delimiter)


def _read_parquet(stream: IO[bytes], layout: Layout) -> _Parts:
    file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
    names = layout.names(file.schema_arrow.names)
    # Stated sizes are those of dictionary-encoded values, so the first rows are weighed too.
    probe = next(file.iter_batches(16, use_threads=False), None)
    least = probe.nbytes // len(probe) if probe else 0
    first = 1
    for number in range(file.num_row_groups):
        group = file.metadata.row_group(number)
        row_bytes = max(group.total_byte_size // max(group.num_rows, 1), least, _BATCH_BYTES >> 13)
        size = _BATCH_BYTES // row_bytes + 1
        for batch in file.iter_batches(size, row_groups=[number], use_threads=False):
            batch.validate(full=True)
            yield pa.table(batch.columns, names=names), first
            first += len(batch)


def _read_workbook(stream: IO[bytes], layout: Layout, skipped: Counter[str]) -> _Parts:
    """Every sheet that has the header; failing that, the first that is not empty."""
    if stream.read(2) == b"PK":
        open_zip(stream)
    stream.seek(0)
    try:
        workbook = CalamineWorkbook.from_filelike(stream)
        sheets = [
            _sheet_rows(workbook.get_sheet_by_name(name, load_merged_cells=True))
            for name in workbook.sheet_names
        ]
    except CalamineError as error:
        raise UnreadableError(f"it is no sound workbook ({error}). Save it as XLSX.") from error
    sheets = [rows for rows in sheets if any(map(extent, rows))]
    chosen = [rows for rows in sheets if layout.find_header(rows[:HEAD_ROWS]) is not None]
    chosen = chosen or sheets[:1]
    skipped.update(["sheets without the header"] * (len(sheets) - len(chosen)))
    for rows in chosen:
        names, start = layout.split_head(rows[:HEAD_ROWS], skipped)
        # A header merged over two rows has been copied into the second.
        while 0 < start < len(rows) and rows[start] == rows[start - 1]:
            start += 1
        names += map(unnamed, range(len(names), len(rows[0])))
        yield text_table(rows[start:], names), start + 1


def _sheet_rows(sheet: CalamineSheet) -> list[list[str]]:
    rows = [list(map(cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    # A cell merged down a column, such as a class beside its nouns, belongs to each row.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _concatenate(tables: Sequence[pa.Table]) -> pa.Table:
    """One table, with text for any column whose type changes along the file."""
    types: dict[str, set[pa.DataType]] = {}
    for field in chain.from_iterable(table.schema for table in tables):
        types.setdefault(field.name, set()).add(field.type)
    mixed = {
        name
        for name, kinds in types.items()
        if len(kinds - {pa.null()}) > 1 and kinds - {pa.null(), pa.int64(), pa.float64()}
    }
    tables = [
        pa.table({n: text_column(t[n]) if n in mixed else t[n] for n in t.column_names})
        for t in tables
    ]
    return pa.concat_tables(tables, promote_options="permissive")
