"""A Prefect task a shard, computed in this process, in a worker process or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from prefect import Task, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas import State
from prefect.futures import as_completed
from prefect.states import Completed
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from mingci.errors import MingciError
from mingci.settings import Settings
from mingci.store.keys import code_digest
from mingci.tasks.stage import Stage
from mingci.tasks.workers import Workers, default_worker_count

Shard = tuple[Path, dict[str, Any]]
"""A folder in the cache, and the arguments of the stage that fills it."""


class ShardRunner:
    def __init__(self, workers: Workers, count: int, cluster: TaskRunner[Any] | None) -> None:
        self._workers, self._count, self._cluster = workers, count, cluster

    def expect(self, count: int, stages: Iterable[Stage]) -> None:
        """Stages of this many shards are to come, so let workers load while others compute."""
        if not self._cluster and min(self._count, count) > 1:
            self._workers.warm(count, dict.fromkeys(each.function.__module__ for each in stages))

    def compute(self, stage: Stage, shards: Mapping[str, Shard]) -> Iterator[None]:
        """Yield as each of the named shards is done."""
        # A remote backend has one budget, one rate limit and a secret, all in this process.
        is_remote = any(
            getattr(value, "is_remote", False)
            for _, arguments in shards.values()
            for value in arguments.values()
        )
        is_serial = not self._cluster and min(self._count, len(shards)) == 1
        if stage.is_light or is_remote or is_serial:
            for name, shard in shards.items():
                _named(_shard, stage, name)(partial(stage.compute, *shard))
                yield
        elif self._cluster:
            elsewhere = partial(stage.compute_elsewhere, code_digest(stage.function))
            yield from _submit(self._cluster, stage, shards, lambda s: partial(elsewhere, *s))
        else:
            yield from self._in_workers(stage, shards)

    def _in_workers(self, stage: Stage, shards: Mapping[str, Shard]) -> Iterator[None]:
        def work(shard: Shard) -> Callable[[], int]:
            return partial(self._workers.call, partial(stage.compute, *shard))

        # After a failure, leaving the block drops waiting shards and lets running ones finish.
        with ThreadPoolTaskRunner[Any](self._count) as threads:
            try:
                yield from _submit(threads, stage, shards, work)
            except BaseException as error:
                if not isinstance(error, Exception):
                    self._workers.kill()
                raise


@contextmanager
def shard_runner(settings: Settings) -> Iterator[ShardRunner]:
    count = settings.workers or default_worker_count()
    workers = Workers(count)
    with ExitStack() as stack:
        stack.callback(workers.kill)
        address = settings.dask_address
        cluster = stack.enter_context(_cluster(address)) if address else None
        yield ShardRunner(workers, count, cluster)


def show_cached(stage: Stage, rows: int) -> None:
    _named(_cached, stage, stage.name)(rows, return_state=True)


@contextmanager
def _cluster(address: str) -> Iterator[TaskRunner[Any]]:
    try:
        from distributed import KilledWorker
        from prefect_dask.task_runners import DaskTaskRunner
    except ImportError:
        raise MingciError(
            "dask_address needs an extra: in a checkout, pip install '.[dask]'"
        ) from None
    with DaskTaskRunner(address=address) as runner:
        try:
            runner.client  # noqa: B018
        except (OSError, ValueError):
            raise MingciError(
                f"No Dask scheduler answers at {address}; start it, or unset dask_address."
            ) from None
        try:
            yield runner
        except KilledWorker:
            raise MingciError(
                "A shard kept killing Dask's workers; give them more memory."
            ) from None


def _submit(
    runner: TaskRunner[Any],
    stage: Stage,
    shards: Mapping[str, Shard],
    work: Callable[[Shard], Callable[[], int]],
) -> Iterator[None]:
    futures = [
        runner.submit(_named(_shard, stage, name), {"work": work(shard)})
        for name, shard in shards.items()
    ]
    for future in as_completed(futures):
        future.result()
        yield


def _named(template: Task[..., State[None]], stage: Stage, name: str) -> Task[..., Any]:
    return template.with_options(name=stage.name, task_run_name=name)


# Our keys do the caching. Prefect walks the insides of arguments, but not those of a callable.
@task(cache_policy=NO_CACHE, persist_result=False, retries=0)
def _shard(work: Callable[[], int]) -> State[None]:
    return Completed(message=f"{work():,} rows")


@task(cache_policy=NO_CACHE, persist_result=False)
def _cached(rows: int) -> State[None]:
    return Completed(name="Cached", message=f"{rows:,} rows")
