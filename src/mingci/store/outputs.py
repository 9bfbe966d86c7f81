"""A stage's output: a folder, named by its key, that is either whole or absent."""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq

from mingci.errors import MingciError

TABLE = "table.parquet"
_SEAL = "files.json"


@dataclass(frozen=True)
class Output:
    """A reference to one table. Tasks pass these, never the data."""

    folder: Path
    key: str
    """Stands for the table's content in the keys of the stages that read it."""
    rows: int
    file: str = TABLE

    @property
    def path(self) -> Path:
        return self.folder / self.file

    def read(self, columns: Sequence[str] | None = None) -> pa.Table:
        return read_parquet(self.path, columns)


def read_parquet(path: Path, columns: Sequence[str] | None = None) -> pa.Table:
    try:
        with pq.ParquetFile(path) as file:
            return file.read(columns, use_threads=False)
    except (OSError, pa.ArrowInvalid):
        raise MingciError(f"{path} is missing or damaged; repeat the run that made it.") from None


def read_all(outputs: Sequence[Output], columns: Sequence[str] | None = None) -> pa.Table:
    return pa.concat_tables([output.read(columns) for output in outputs])


def write_parquet(table: pa.Table, path: Path) -> None:
    repeating = [field.name for field in table.schema if pa.types.is_dictionary(field.type)]
    pq.write_table(
        table,
        path,
        compression="lz4",
        use_dictionary=repeating,
        write_statistics=False,
        row_group_size=1 << 26,
        dictionary_pagesize_limit=1 << 28,
    )


def find_outputs(folder: Path) -> list[Output] | None:
    """The tables of a sealed folder, or None if any of its files is gone or cut short."""
    try:
        seal = json.loads((folder / _SEAL).read_bytes())
        if all((folder / name).stat().st_size == size for name, size in seal["sizes"].items()):
            return [Output(folder, **table) for table in seal["tables"]]
    except (OSError, ValueError):
        pass
    return None


@contextmanager
def drafting(folder: Path) -> Iterator[tuple[Path, list[Output]]]:
    """A scratch folder, and a list to name its tables in. On success it becomes `folder`."""
    draft = folder.with_name(f".{folder.name}-{uuid4().hex}")
    discarded = draft.with_suffix(".old")
    draft.mkdir(parents=True)
    tables: list[Output] = []
    try:
        yield draft, tables
        seal = {
            "sizes": {path.name: path.stat().st_size for path in draft.iterdir()},
            "tables": [{"key": t.key, "rows": t.rows, "file": t.file} for t in tables],
        }
        (draft / _SEAL).write_text(json.dumps(seal))
        for path in draft.iterdir():
            with path.open("rb+") as file:
                os.fsync(file.fileno())
        if folder.exists():
            folder.rename(discarded)
        draft.rename(folder)
    finally:
        for leftover in (draft, discarded):
            shutil.rmtree(leftover, ignore_errors=True)


def remove_drafts(cache: Path) -> None:
    """Clear away what killed runs left. No run may be writing."""
    for draft in cache.glob("*/.*"):
        shutil.rmtree(draft, ignore_errors=True)
