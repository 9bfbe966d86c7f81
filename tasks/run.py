"""One run of a flow: it looks each stage up in the cache, and makes a Prefect task of the rest."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock
from prefect.runtime import flow_run

from mingci.errors import MingciError
from mingci.settings import Settings
from mingci.store.catalogue import write_catalogue
from mingci.store.locks import is_locked
from mingci.store.outputs import Output, find_outputs, remove_drafts
from mingci.store.records import RunRecord, StageRecord, TableRecord, manifest, save_record
from mingci.store.workspace import Workspace
from mingci.tasks import progress
from mingci.tasks.artifacts import publish_artifacts
from mingci.tasks.crashes import hold_lease, mark_crashed
from mingci.tasks.shards import ShardRunner, shard_runner, show_cached
from mingci.tasks.stage import Stage


class Run:
    def __init__(
        self,
        workspace: Workspace,
        settings: Settings,
        record: RunRecord,
        stages: Sequence[Stage],
        runner: ShardRunner,
    ) -> None:
        self.workspace, self.settings, self.record = workspace, settings, record
        self._stages, self._runner = stages, runner
        names = list(record.stages)
        self._forced = names[names.index(settings.from_stage) :] if settings.from_stage else []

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
        with self._recording(stage) as entry:
            folders = [self.workspace.cache / stage.name / stage.key(call) for call in calls]
            # Claimed before they are looked up, so that `prune` cannot take them from under us.
            with FileLock(self.workspace.prune_lock):
                entry.claimed = [*entry.claimed, *(folder.name for folder in folders)]
                save_record(self.workspace, self.record)
            entry.computed_shards = self._fill(stage, dict(zip(folders, calls, strict=True)))
            outputs = [output for folder in folders for output in _sealed(folder)]
            root = self.workspace.root
            entry.tables = [
                TableRecord(each.path.relative_to(root).as_posix(), each.key, each.rows)
                for each in outputs
            ]
        return outputs

    def is_forced(self, stage: Stage) -> bool:
        """Whether `--from` names this stage or one before it."""
        return stage.name in self._forced

    def _fill(self, stage: Stage, shards: dict[Path, dict[str, Any]]) -> int:
        """Compute the shards that the cache lacks, and count them."""
        total = len(shards)
        missing = {
            f"{stage.name} {number}/{total}" if total > 1 else stage.name: (folder, arguments)
            for number, (folder, arguments) in enumerate(shards.items(), 1)
            if self.is_forced(stage) or find_outputs(folder) is None
        }
        if missing:
            self._runner.expect(total, self._stages)
            finishing = self._runner.compute(stage, missing)
            progress.follow(stage.name, finishing, done=total - len(missing), total=total)
        return len(missing)

    @contextmanager
    def _recording(self, stage: Stage) -> Iterator[StageRecord]:
        entry = self.record.stages[stage.name]
        started = time.perf_counter()
        try:
            yield entry
            entry.state = "computed" if entry.computed_shards else "cached"
        except BaseException as error:
            entry.state, entry.error = "failed", str(error) or type(error).__name__
            if isinstance(error, OSError):
                cause = str(error).replace(f"{self.workspace.root}/", "")
                raise MingciError(
                    f"The stage {stage.name} failed: {cause}. Check the workspace's free space "
                    "and permissions, then run again; finished shards are kept."
                ) from error
            raise
        finally:
            entry.seconds = round(time.perf_counter() - started, 2)
            save_record(self.workspace, self.record)
        if entry.state == "cached":
            show_cached(stage, entry.rows)
        progress.show_finished(stage.name, entry)


@contextmanager
def start_run(flow: str, settings: Settings, stages: Sequence[Stage]) -> Iterator[Run]:
    """Runs on one workspace take turns. Readers see the new results only once they are whole."""
    names = [stage.name for stage in stages]
    if settings.from_stage not in (None, *names):
        raise MingciError(f"No stage {settings.from_stage}; give --from one of {', '.join(names)}.")
    workspace = Workspace.create(settings.workspace)
    hold_lease(workspace, flow_run.id)
    mark_crashed(workspace)
    if is_locked(workspace.run_lock):
        progress.say("Waiting for another run on this workspace to end.")
    with FileLock(workspace.run_lock), shard_runner(settings) as runner:
        remove_drafts(workspace.cache)
        record = RunRecord(
            id=f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}-{flow}",
            flow=flow,
            settings=settings.as_data(),
            stages={name: StageRecord() for name in names},
        )
        save_record(workspace, record)
        yield Run(workspace, settings, record, stages, runner)
        try:
            previous = manifest(workspace, flow)
        except MingciError:
            previous = None
        record.is_complete = True
        save_record(workspace, record)
        write_catalogue(workspace)
        publish_artifacts(workspace, record, previous)


def _sealed(folder: Path) -> list[Output]:
    if (outputs := find_outputs(folder)) is None:
        raise MingciError(f"{folder} vanished during the run; run again.")
    return outputs
