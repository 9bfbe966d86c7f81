"""One run of a flow: it looks each stage up in the cache, and makes a Prefect task of the rest."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock
from joblib import cpu_count
from joblib.externals.loky import get_reusable_executor
from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.futures import as_completed
from prefect.states import Completed, State
from prefect.utilities.annotations import opaque
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from mingci.settings import Settings
from mingci.store.catalogue import write_catalogue
from mingci.store.outputs import Output, find_outputs
from mingci.store.records import RunRecord, StageRecord, TableRecord, save_record
from mingci.store.workspace import Workspace
from mingci.tasks.stage import Stage


class Run:
    def __init__(
        self, workspace: Workspace, settings: Settings, record: RunRecord, progress: Progress
    ) -> None:
        self.workspace, self.settings, self.record = workspace, settings, record
        self._progress = progress

    def one(self, stage: Stage, **arguments: Any) -> Output:
        """A stage that makes a single table."""
        [output] = self.each(stage, {}, **arguments)
        return output

    def each(
        self, stage: Stage, shards: Mapping[str, Sequence[Any]], **shared: Any
    ) -> list[Output]:
        """A stage with a task a shard. Each list in `shards` has one argument for each task."""
        rows = zip(*shards.values(), strict=True) if shards else [()]
        calls = [dict(zip(shards, row, strict=True)) | shared for row in rows]
        folders = [self.workspace.cache / stage.name / stage.key(call) for call in calls]
        missing = {f: c for f, c in zip(folders, calls, strict=True) if find_outputs(f) is None}
        entry = self.record.stages[stage.name]
        started = time.perf_counter()
        try:
            self._compute(stage, missing, len(calls))
            outputs = [output for folder in folders for output in find_outputs(folder) or []]
            entry.state = "computed" if missing else "cached"
            entry.computed_shards = len(missing)
            entry.tables = [
                TableRecord(
                    each.path.relative_to(self.workspace.root).as_posix(), each.key, each.rows
                )
                for each in outputs
            ]
        except BaseException as error:
            entry.state, entry.error = "failed", str(error)
            raise
        finally:
            entry.seconds = round(time.perf_counter() - started, 2)
            save_record(self.workspace, self.record)
        return outputs

    def _compute(self, stage: Stage, missing: dict[Path, dict[str, Any]], total: int) -> None:
        bar = self._progress.add_task(stage.name, total=total, completed=total - len(missing))
        if not missing:
            _cached.with_options(name=stage.name)(return_state=True)
        is_remote = any(
            getattr(v, "is_remote", False) for c in missing.values() for v in c.values()
        )
        workers = (
            1
            if stage.is_light or is_remote or len(missing) == 1
            else self.settings.workers or cpu_count()
        )
        submit = _shard.with_options(name=stage.name).submit
        futures = [submit(opaque((stage, *call)), workers) for call in missing.items()]
        for future in as_completed(futures):
            future.result()
            self._progress.advance(bar)


@contextmanager
def start_run(flow: str, settings: Settings, stages: Sequence[Stage]) -> Iterator[Run]:
    """Runs on one workspace take turns. Readers see the new results only once they are whole."""
    workspace = Workspace.create(settings.workspace)
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with (
        FileLock(workspace.root / "run.lock"),
        Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as progress,
    ):
        record = RunRecord(
            id=f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}-{flow}",
            flow=flow,
            settings=msgspec.to_builtins(settings, enc_hook=str),
            stages={stage.name: StageRecord() for stage in stages},
        )
        save_record(workspace, record)
        yield Run(workspace, settings, record, progress)
        record.is_complete = True
        save_record(workspace, record)
        write_catalogue(workspace)


@task(cache_policy=NO_CACHE)
def _shard(call: tuple[Stage, Path, dict[str, Any]], workers: int) -> None:
    stage, folder, arguments = call
    if workers == 1:
        stage.compute(folder, arguments)
    else:
        get_reusable_executor(workers).submit(stage.compute, folder, arguments).result()


@task(cache_policy=NO_CACHE)
def _cached() -> State[None]:
    return Completed(name="Cached")
