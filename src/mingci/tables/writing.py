"""Tables out, to files and to the terminal."""

import codecs
import io
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from rich.cells import cell_len

from mingci.atomic import check_output, replacing
from mingci.errors import MingciError
from mingci.tables.cells import escape_formulas, python_values, text_column

Format = Literal["table", "jsonl", "csv"]

MAX_SHEET_ROWS = (1 << 20) - 1
MAX_CELL_CHARACTERS = 32_767

_BATCH_ROWS = 1 << 16
_MAX_PADDED_WIDTH = 80
# Terminal controls, line separators and the marks that reverse the direction of text.
_CONTROLS = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]"


def check_table_path(path: Path, *, inputs: Sequence[Path] = ()) -> None:
    """Refuse what `write_table` would, so that a command can do so before its long work."""
    if path.suffix.lower() not in _WRITERS:
        raise MingciError(f"Cannot write {path}: end its name with one of {', '.join(_WRITERS)}.")
    check_output(path, inputs=inputs)


def write_table(table: pa.Table, path: Path, *, inputs: Sequence[Path] = ()) -> None:
    """Write in the format that the suffix names, atomically and never over one of `inputs`."""
    check_table_path(path, inputs=inputs)
    with replacing(path, inputs=inputs) as temporary, temporary.open("wb") as file:
        try:
            file.writelines(_WRITERS[path.suffix.lower()](table))
        except pa.ArrowNotImplementedError as error:
            raise MingciError(f"Cannot write {path}: {error}. Write JSON Lines.") from error


def print_table(table: pa.Table, format: Format) -> None:
    """Print rows to standard output. JSON Lines and CSV are UTF-8 whatever the locale."""
    if format == "table":
        encoding = sys.stdout.encoding or "utf-8"
        sys.stdout.write(_aligned(table).encode(encoding, "backslashreplace").decode(encoding))
    else:
        chunks = _json_lines(table) if format == "jsonl" else _delimited(table, ",", "\n")
        sys.stdout.flush()
        if hasattr(sys.stdout, "buffer"):
            sys.stdout.buffer.writelines(chunks)
        else:
            sys.stdout.writelines(chunk.decode() for chunk in chunks)
    sys.stdout.flush()


def _delimited(table: pa.Table, delimiter: str, newline: str) -> Iterator[bytes]:
    def quoted(column: pa.Array) -> pa.Array:
        cells = escape_formulas(text_column(column))
        is_special = pc.match_substring_regex(cells, f'["\r\n{delimiter}]')
        if not is_special.true_count:
            return cells
        doubled = pc.replace_substring(cells, '"', '""')
        return pc.if_else(is_special, pc.binary_join_element_wise('"', doubled, '"', ""), cells)

    yield (delimiter.join(quoted(pa.array(table.column_names)).to_pylist()) + newline).encode()
    for batch in table.to_batches(_BATCH_ROWS):
        if len(batch):
            lines = pc.binary_join_element_wise(*map(quoted, batch.columns), delimiter)
            joined = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), newline)
            yield joined[0].as_buffer().to_pybytes() + newline.encode()


def _json_lines(table: pa.Table) -> Iterator[bytes]:
    encoder = msgspec.json.Encoder(enc_hook=str)
    names = table.column_names
    for batch in table.to_batches(_BATCH_ROWS):
        rows = zip(*map(python_values, batch.columns), strict=True)
        yield encoder.encode_lines([dict(zip(names, row, strict=True)) for row in rows])


def _csv(table: pa.Table) -> Iterator[bytes]:
    # Without the byte-order mark, Excel reads the file in the system's code page.
    yield codecs.BOM_UTF8
    yield from _delimited(table, ",", "\r\n")


def _parquet(table: pa.Table) -> Iterator[bytes]:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd")
    yield sink.getvalue()


def _xlsx(table: pa.Table) -> Iterator[bytes]:
    from rustpy_xlsxwriter import write_worksheet

    if len(table) > MAX_SHEET_ROWS:
        raise MingciError(f"A sheet holds {MAX_SHEET_ROWS:,} rows, not {len(table):,}. Write CSV.")
    samples = (
        [name, *text_column(column[:1000]).to_pylist()]
        for name, column in zip(table.column_names, table.columns, strict=True)
    )
    columns = list(map(_sheet_column, table.columns))
    texts = [pa.array(table.column_names), *(each for each in columns if each.type == pa.string())]
    sink = io.BytesIO()
    write_worksheet(
        pa.table(columns, table.column_names),
        sink,
        freeze_row=1,
        autofilter=True,
        bold_headers=True,
        # Shared strings need no temporary file, on which a full disk would make the writer panic.
        # But among them it takes <r>…</r> for its own markup, and copies that in unescaped.
        dedupe_strings=not any(pc.starts_with(each, "<r>").true_count for each in texts),
        column_widths=[min(max(map(cell_len, each)) + 3, _MAX_PADDED_WIDTH) for each in samples],
    )
    yield sink.getvalue()


def _sheet_column(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Numbers where a spreadsheet's 15 digits hold them, and otherwise text."""
    if pa.types.is_boolean(column.type):
        return column
    if pa.types.is_floating(column.type):
        return pa.array(python_values(column), pa.float64())
    texts = text_column(column)
    longest = pc.max(pc.utf8_length(texts)).as_py() or 0
    if longest > MAX_CELL_CHARACTERS:
        raise MingciError(
            f"A sheet's cell holds {MAX_CELL_CHARACTERS:,} characters, not {longest:,}. Write CSV."
        )
    return column.cast(pa.int64()) if pa.types.is_integer(column.type) and longest <= 15 else texts


def _aligned(table: pa.Table) -> str:
    columns = []
    for place, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        is_float = pa.types.is_floating(column.type)
        if is_float:
            texts = pa.array([_rounded(value) for value in column.to_pylist()], pa.string())
        else:
            texts = text_column(column)
        # Each distinct value is measured once.
        coded = pa.concat_arrays([pa.array([name]), texts]).dictionary_encode()
        cells = coded.dictionary.to_pylist()
        if pc.match_substring_regex(coded.dictionary, _CONTROLS).true_count:
            cells = [re.sub(_CONTROLS, lambda m: ascii(m[0])[1:-1], cell) for cell in cells]
        is_number = is_float or pa.types.is_integer(column.type)
        if is_number or place < table.num_columns - 1:
            widths = list(map(cell_len, cells))
            full = min(max(widths), _MAX_PADDED_WIDTH)
            cells = [
                " " * (full - width) + cell if is_number else cell + " " * (full - width)
                for cell, width in zip(cells, widths, strict=True)
            ]
        columns.append(pa.array(cells).take(coded.indices).to_pylist())
    return "".join("  ".join(row).rstrip(" ") + "\n" for row in zip(*columns, strict=True))


def _rounded(value: float | None) -> str:
    return "" if value is None or math.isnan(value) else f"{value:.3f}"


_WRITERS: dict[str, Callable[[pa.Table], Iterable[bytes]]] = {
    ".csv": _csv,
    ".tsv": lambda table: _delimited(table, "\t", "\n"),
    ".xlsx": _xlsx,
    ".parquet": _parquet,
    ".jsonl": _json_lines,
}
