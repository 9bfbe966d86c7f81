"""The labels that a user has set by review. They are the user's data, not cache."""

import pyarrow as pa

from mingci.store.outputs import read_parquet
from mingci.store.workspace import Workspace

CORRECTIONS = pa.schema(
    dict.fromkeys(["normalised", "phrase", "source_word", "label"], pa.string())
)
"""A row for each `normalised` phrase. The other columns are as the user saw them."""


def read_corrections(workspace: Workspace) -> pa.Table:
    if not workspace.corrections.exists():
        return CORRECTIONS.empty_table()
    return read_parquet(workspace.corrections, CORRECTIONS.names)
