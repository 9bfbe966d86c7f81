import pyarrow as pa
import pytest

from mingci.store.keys import digest
from mingci.store.outputs import TABLE, Output, drafting, write_parquet
from mingci.store.records import RunRecord, StageRecord, TableRecord, save_record
from mingci.store.workspace import Workspace


@pytest.fixture
def workspace(tmp_path):
    """In a folder whose name means something to SQL and to globs."""
    return Workspace.create(tmp_path / "李's [语料]")


@pytest.fixture
def add_run(workspace):
    """Records a run with a table for each stage, and gives their folders."""

    def add(*, flow="run", is_complete=True, **tables):
        stages, folders = {}, []
        for stage, columns in tables.items():
            table, key = pa.table(columns), digest(columns)
            folders.append(folder := workspace.cache / stage / key)
            with drafting(folder) as (draft, outputs):
                write_parquet(table, draft / TABLE)
                outputs.append(Output(folder, key, len(table)))
            written = [TableRecord(f"cache/{stage}/{key}/{TABLE}", key, len(table))]
            stages[stage] = StageRecord(tables=written if is_complete else [], claimed=[key])
        number = len(list(workspace.runs.iterdir()))
        save_record(workspace, RunRecord(f"{number:03}-{flow}", flow, {}, stages, is_complete))
        return folders

    return add
