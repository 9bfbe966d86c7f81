"""Removing the cache that no kept run uses."""

import re
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from mingci.store.records import RunRecord, load_record, manifests, no_run_yet
from mingci.store.workspace import Workspace

_FOLDER = re.compile(r"\.?([0-9a-f]{32})(-.*)?")
"""A stage's folder, or a draft of it."""


@dataclass(frozen=True)
class Pruned:
    runs: int
    folders: int
    size: int
    """In bytes."""


def prune(workspace: Workspace, *, keep: int = 1, is_dry_run: bool = False) -> Pruned:
    """Keep each flow's last `keep` complete runs, and any that is live or may be resumed.

    Only the cache and the records of runs are touched.
    """
    if not workspace.cache.is_dir():
        raise no_run_yet(workspace)
    with FileLock(workspace.prune_lock):
        records = {path: load_record(path) for path in workspace.runs.glob("[!.]*.json")}
        old = _old_runs(records, keep)
        kept = [*manifests(workspace), *(records[path] for path in records.keys() - old)]
        used = {key for record in kept for key in _keys(record)}
        unused = [
            folder
            for folder in workspace.cache.glob("*/*")
            if (match := _FOLDER.fullmatch(folder.name)) and match[1] not in used
        ]
        size = sum(file.stat().st_size for folder in unused for file in folder.glob("*"))
        if not is_dry_run:
            for path in old:
                path.unlink()
            for folder in unused:
                shutil.rmtree(folder)
    return Pruned(len(old), len(unused), size)


def _old_runs(records: dict[Path, RunRecord], keep: int) -> list[Path]:
    old, newer = [], Counter[str]()
    for path, record in sorted(records.items(), reverse=True):
        # An unfinished run is of use until a later one has finished.
        if newer[record.flow] >= (keep if record.is_complete else 1):
            old.append(path)
        newer[record.flow] += record.is_complete
    return old


def _keys(record: RunRecord) -> Iterator[str]:
    for stage in record.stages.values():
        yield from stage.claimed
        yield from (Path(table.path).parent.name for table in stage.tables)
