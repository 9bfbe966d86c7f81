"""Telling Prefect of killed runs, which it would show as running for ever.

A flow run holds a file lock, named by its id, until its process ends.
"""

from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

from filelock import FileLock
from prefect import get_client
from prefect.client.schemas import FlowRun, State, StateType
from prefect.client.schemas.filters import FlowFilter, FlowRunFilter, TaskRunFilter
from prefect.states import Crashed

from mingci.store.locks import is_locked
from mingci.store.workspace import Workspace

_UNFINISHED = {"type": {"any_": [StateType.PENDING, StateType.RUNNING]}}
_TIME_TO_LOCK = timedelta(minutes=1)


@cache
def hold_lease(workspace: Workspace, flow_run: str) -> FileLock:
    lease = FileLock(_leases(workspace) / flow_run, thread_local=False)
    lease.acquire()
    return lease


def mark_crashed(workspace: Workspace) -> None:
    free = {path.name: path for path in _leases(workspace).glob("*") if not is_locked(path)}
    crashed: State[None] = Crashed(message="It was killed. The next run resumes its work.")
    with get_client(sync_client=True) as client:
        for run in client.read_flow_runs(
            flow_filter=FlowFilter.model_validate({"name": {"like_": "mingci-"}}),
            flow_run_filter=FlowRunFilter.model_validate({"state": _UNFINISHED}),
        ):
            # A pending run with a free lease is being retried.
            is_dead = str(run.id) in free and run.state_type == StateType.RUNNING
            if is_dead or _is_stillborn(run, workspace):
                client.set_flow_run_state(run.id, crashed, force=True)
                tasks = {"flow_run_id": {"any_": [run.id]}, "state": _UNFINISHED}
                for task in client.read_task_runs(
                    task_run_filter=TaskRunFilter.model_validate(tasks)
                ):
                    client.set_task_run_state(task.id, crashed, force=True)
    for path in free.values():
        if not is_locked(path):
            path.unlink(missing_ok=True)


def _is_stillborn(run: FlowRun, workspace: Workspace) -> bool:
    """Whether a run of this workspace was killed before it could take its lease."""
    return (
        run.deployment_id is None
        and run.parameters.get("settings", {}).get("workspace") == str(workspace.root)
        and not (_leases(workspace) / str(run.id)).exists()
        and run.created is not None
        and datetime.now(UTC) - run.created > _TIME_TO_LOCK
    )


def _leases(workspace: Workspace) -> Path:
    return workspace.runs / "leases"
