"""The labels that people have set by review. They are the user's data, not cache."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from mingci.atomic import replacing
from mingci.errors import MingciError
from mingci.store.outputs import read_parquet, write_parquet
from mingci.store.workspace import Workspace

CORRECTIONS = pa.schema(
    dict.fromkeys(["normalised", "phrase", "source_word", "label"], pa.string())
)
"""A row for each `normalised` phrase. The other columns are as the user saw them."""
CODINGS = CORRECTIONS.append(pa.field("coder", pa.string()))
"""A row for each phrase and coder. The corrections follow from these."""

FINAL = "final"
"""The coder whose label settles a disagreement."""


def read_corrections(workspace: Workspace) -> pa.Table:
    return _read(workspace.corrections, CORRECTIONS)


def read_codings(workspace: Workspace) -> pa.Table:
    return _read(workspace.codings, CODINGS)


def write_codings(workspace: Workspace, codings: pa.Table) -> None:
    """Store the codings, and the corrections that follow. A failed write changes neither."""
    codings = codings.sort_by([("normalised", "ascending"), ("coder", "ascending")])
    with replacing(workspace.corrections) as second, replacing(workspace.codings) as first:
        write_parquet(codings, first)
        write_parquet(settled(codings), second)


def settled(codings: pa.Table) -> pa.Table:
    """CORRECTIONS: the labels that are final, or on which all their coders agree."""
    finals = codings.filter(pc.field("coder") == FINAL)
    others = without(codings, finals)
    firsts = [(name, "first") for name in CORRECTIONS.names[1:]]
    grouped = pa.concat_tables([finals, others]).group_by("normalised", use_threads=False)
    table = grouped.aggregate([*firsts, ("label", "count_distinct")])
    table = table.filter(pc.field("label_count_distinct") == 1).drop_columns("label_count_distinct")
    return table.rename_columns(CORRECTIONS.names).sort_by("normalised")


def without(table: pa.Table, others: pa.Table) -> pa.Table:
    """The rows whose `normalised` phrase is none of the others'."""
    is_shared = pc.is_in(table["normalised"], others["normalised"].combine_chunks())
    return table.filter(pc.invert(is_shared))


def _read(path: Path, schema: pa.Schema) -> pa.Table:
    if not path.exists():
        return schema.empty_table()
    try:
        return read_parquet(path, schema.names)
    except MingciError:
        raise MingciError(f"{path} is damaged; remove it, and import your sheets again.") from None
