"""Running deployments on their schedules, with no work pool."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from contextvars import copy_context
from datetime import timedelta
from threading import Event, Thread

import httpx
import prefect
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import PrefectException
from prefect.schedules import Schedule
from prefect.settings import get_current_settings

from mingci.errors import MingciError
from mingci.flows.schedules import Deployment
from mingci.flows.workspace_flow import check_server
from mingci.settings import Settings, load_settings
from mingci.store.workspace import Workspace
from mingci.tasks.crashes import mark_crashed

_SECONDS_BETWEEN_CHECKS = 30
_log = logging.getLogger(__name__)


def serve_deployments(deployments: Sequence[Deployment], settings: Settings) -> None:
    """Until Ctrl-C. Runs on a workspace take turns, so one is started at a time."""
    served = [_served(deployment, settings) for deployment in deployments]
    check_server()
    stopped = Event()
    watch = (_watch_for_crashes, Workspace.open(settings.workspace), stopped)
    Thread(target=copy_context().run, args=watch, daemon=True).start()
    names = ", ".join(deployment.name for deployment in deployments)
    _log.info("Serving %s. Ctrl-C stops.\nThe UI is at %s", names, get_current_settings().ui_url)
    try:
        prefect.serve(*served, limit=1, print_starting_message=False)
    finally:
        stopped.set()


def _served(deployment: Deployment, settings: Settings) -> RunnerDeployment:
    """With every setting spelt out, so that the UI's form shows what a run would use."""
    own = load_settings(**settings.as_data() | deployment.parameters.get("settings", {}))
    try:
        schedules = [
            Schedule(
                cron=each.cron,
                interval=timedelta(seconds=each.interval) if each.interval else None,
                rrule=each.rrule,
                timezone=each.timezone,
                active=each.active,
            )
            for each in deployment.schedules
        ]
        return RunnerDeployment.from_entrypoint(
            deployment.entrypoint,
            deployment.name,
            description=deployment.description,
            parameters={"settings": own.as_data()},
            schedules=schedules,
            paused=False,
        )
    except (ValueError, ImportError, PrefectException) as error:
        cause = " ".join(str(error).split())
        raise MingciError(f"Mend the deployment {deployment.name}: {cause}") from None


def _watch_for_crashes(workspace: Workspace, stopped: Event) -> None:
    while not stopped.is_set():
        with suppress(httpx.HTTPError):
            mark_crashed(workspace)
        stopped.wait(_SECONDS_BETWEEN_CHECKS)
