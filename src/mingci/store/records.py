"""The record of a run. That of a flow's last complete run is its manifest."""

from pathlib import Path
from typing import Any, Literal

import msgspec

from mingci.atomic import replacing
from mingci.errors import MingciError
from mingci.store.outputs import Output
from mingci.store.workspace import Workspace

State = Literal["pending", "computed", "cached", "failed"]


class TableRecord(msgspec.Struct):
    path: str
    """Relative to the workspace."""
    key: str
    rows: int


class StageRecord(msgspec.Struct):
    state: State = "pending"
    seconds: float = 0
    computed_shards: int = 0
    tables: list[TableRecord] = []
    error: str | None = None
    claimed: list[str] = []
    """The keys of its folders in the cache, noted before they are made."""

    @property
    def rows(self) -> int:
        return sum(table.rows for table in self.tables)


class RunRecord(msgspec.Struct):
    id: str
    """Starts with the time, so that ids sort by age."""
    flow: str
    settings: dict[str, Any]
    stages: dict[str, StageRecord]
    is_complete: bool = False
    inputs: dict[str, Any] = {}
    """What look-ups need of the run's input files, which may since have changed or gone."""
    skipped: dict[str, int] = {}
    """Files and documents that were left out, by reason."""

    def outputs(self, workspace: Workspace, stage: str) -> list[Output]:
        tables = self.stages[stage].tables if stage in self.stages else []
        paths = [workspace.root / table.path for table in tables]
        return [Output(p.parent, t.key, t.rows, p.name) for p, t in zip(paths, tables, strict=True)]


def save_record(workspace: Workspace, record: RunRecord) -> None:
    paths = [workspace.runs / f"{record.id}.json"]
    if record.is_complete:
        paths.append(workspace.manifests / f"{record.flow}.json")
    for path in paths:
        with replacing(path) as draft:
            draft.write_bytes(msgspec.json.encode(record))


def load_record(path: Path) -> RunRecord:
    try:
        return msgspec.json.decode(path.read_bytes(), type=RunRecord)
    except msgspec.DecodeError:
        raise MingciError(f"{path} is damaged; delete it and run again.") from None


def manifests(workspace: Workspace) -> list[RunRecord]:
    """The last complete run of each flow, oldest first."""
    return sorted(map(load_record, workspace.manifests.glob("[!.]*.json")), key=lambda r: r.id)


def manifest(workspace: Workspace, flow: str) -> RunRecord | None:
    path = workspace.manifests / f"{flow}.json"
    return load_record(path) if path.exists() else None


def latest_run(workspace: Workspace) -> RunRecord:
    """Of any flow, finished or not."""
    if not (paths := sorted(workspace.runs.glob("[!.]*.json"))):
        raise no_run_yet(workspace)
    return load_record(paths[-1])


def no_run_yet(workspace: Workspace, command: str = "run") -> MingciError:
    return MingciError(
        f"No results in {workspace.root}; start with `mingci {command}`, or give --workspace."
    )
