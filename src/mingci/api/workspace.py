"""Looking into a workspace."""

from pathlib import Path

import pyarrow as pa

from mingci.api.frames import Tabular
from mingci.settings import load_settings
from mingci.store.records import latest_run
from mingci.store.workspace import Workspace

Folder = Path | str | None


def open_workspace(workspace: Folder) -> Workspace:
    """The given workspace, or else that of the settings. Its catalogue follows it if it moved."""
    opened = Workspace.open(load_settings(workspace=workspace).workspace)
    if opened.has_moved:
        from mingci.store.catalogue import write_catalogue

        write_catalogue(opened)
    return opened


@Tabular
def status(*, workspace: Folder = None) -> pa.Table:
    """A row for each stage of the latest run."""
    record = latest_run(open_workspace(workspace))
    rows = [
        {
            "stage": name,
            "state": stage.state,
            "rows": stage.rows,
            "seconds": float(stage.seconds),
            "shards": len(stage.tables),
            "error": stage.error or "",
        }
        for name, stage in record.stages.items()
    ]
    return pa.Table.from_pylist(rows)


@Tabular
def sql(query: str, *, workspace: Folder = None) -> pa.Table:
    """Run DuckDB SQL over the workspace's views."""
    from mingci.store import catalogue

    return catalogue.query(open_workspace(workspace), query)
