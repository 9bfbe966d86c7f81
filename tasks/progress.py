"""How far a run has come, on stderr and in Prefect's UI."""

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from prefect import get_run_logger
from prefect.artifacts import create_progress_artifact, update_progress_artifact
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from mingci.store.records import StageRecord

_CONSOLE = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
_LONG_SECONDS = 3


def say(line: str) -> None:
    get_run_logger().info(line)
    # Unless Prefect has just printed it.
    if not logging.getLogger("prefect").propagate:
        _CONSOLE.print(line)


def follow(stage: str, finishing: Iterable[None], *, done: int, total: int) -> None:
    """Wait for a stage's shards, with a bar on a terminal and, if they take long, in the UI."""
    artifact: Any = None
    shown_at = time.monotonic()
    with _bars() as bars:
        bar = bars.add_task(stage, total=total, completed=done)
        for count, _ in enumerate(finishing, done + 1):
            bars.advance(bar)
            is_due = time.monotonic() - shown_at > _LONG_SECONDS
            if artifact and (is_due or count == total):
                update_progress_artifact(artifact, 100 * count / total)
            elif is_due and count < total:
                artifact = create_progress_artifact(100 * count / total, description=stage)
            if is_due:
                shown_at = time.monotonic()


def show_finished(stage: str, record: StageRecord) -> None:
    say(f"{stage:<18} {record.state:<8} {record.rows:>13,} rows {record.seconds:>8.1f} s")


@contextmanager
def _bars() -> Iterator[Progress]:
    columns = ("{task.description:<18}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    bars = Progress(*columns, console=_CONSOLE, transient=True, redirect_stdout=False)
    if _CONSOLE.is_interactive:
        with bars:
            yield bars
    else:
        yield bars
