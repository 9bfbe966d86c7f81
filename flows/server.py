"""Which Prefect server records a run: the configured one, or else the workspace's own.

Prefect is imported late here, so that a new server loads while this process does.
"""

import logging
import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock

from mingci.atomic import replacing
from mingci.errors import MingciError
from mingci.flows import NO_TELEMETRY
from mingci.store.locks import is_locked
from mingci.store.workspace import Workspace

_SERVED = "served"
"""This file has the address of the server of `mingci serve`, for as long as its lock is held."""


@contextmanager
def connected(workspace: Workspace, *, port: int | None = None) -> Iterator[str]:
    """Point Prefect at a server, and give its API's address. One started on `port` has a UI."""
    home = workspace.root / "prefect"
    home.mkdir(exist_ok=True)
    is_imported = "prefect" in sys.modules
    if not is_imported and not (Path.home() / ".prefect").exists():
        # The user has no profile, and importing Prefect would begin one.
        os.environ.setdefault("PREFECT_HOME", str(home))
    with ExitStack() as stack:
        url = _configured_url() if is_imported else os.environ.get("PREFECT_API_URL")
        if not url and is_served(workspace):
            url = (home / _SERVED).read_text()
        url = url or stack.enter_context(own_server(home, port=port))
        if configured := _configured_url():
            # A profile may name a server, which we could not know before the import.
            stack.close()
        url = configured or url
        stack.enter_context(_reporting_to(url, home))
        yield url


@contextmanager
def own_server(home: Path, *, port: int | None = None) -> Iterator[str]:
    """Start a loopback server on the database in `home`. It answers as soon as it has loaded."""
    command = [sys.executable, "-m", "mingci.flows.server_process"]
    with (
        (home / "server.log").open("ab") as log,
        subprocess.Popen(
            command if port is None else [*command, str(port)],
            cwd=home,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            # Out of reach of Ctrl-C, so that it can record the interruption.
            start_new_session=True,
        ) as process,
    ):
        assert process.stdout
        if not (address := process.stdout.readline().decode().strip()):
            raise MingciError(
                f"Cannot listen on port {port}; choose another --port."
                if port
                else f"Prefect's server did not start; see {log.name}."
            )
        yield f"{address}/api"


@contextmanager
def announcing(workspace: Workspace, url: str) -> Iterator[None]:
    """Meanwhile, other runs on the workspace use this server and start none."""
    served = workspace.root / "prefect" / _SERVED
    with replacing(served) as draft:
        draft.write_text(url)
    try:
        with FileLock(f"{served}.lock"):
            yield
    finally:
        served.unlink(missing_ok=True)


def is_served(workspace: Workspace) -> bool:
    served = workspace.root / "prefect" / _SERVED
    return served.exists() and is_locked(Path(f"{served}.lock"))


@contextmanager
def quiet_prefect() -> Iterator[None]:
    """Prefect's log still reaches the UI, but not the terminal, where an error is one line."""
    logger, silence = logging.getLogger("prefect"), logging.NullHandler()
    logger.addHandler(silence)
    logger.propagate = False
    try:
        yield
    finally:
        logger.propagate = True
        logger.removeHandler(silence)


def _configured_url() -> str | None:
    from prefect.settings import get_current_settings

    return get_current_settings().api.url


@contextmanager
def _reporting_to(url: str, home: Path) -> Iterator[None]:
    import httpx
    from prefect import settings
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    if httpx.URL(url).host == "127.0.0.1":
        # Otherwise a proxy in the environment would be sent our calls to this very machine.
        exempt = os.environ.get("no_proxy", os.environ.get("NO_PROXY", ""))
        if exempt != "*" and "127.0.0.1" not in exempt:
            os.environ["no_proxy"] = f"127.0.0.1,{exempt}".rstrip(",")
    values = NO_TELEMETRY | {
        "PREFECT_API_URL": url,
        "PREFECT_RESULTS_LOCAL_STORAGE_PATH": str(home / "results"),
    }
    with settings.temporary_settings({getattr(settings, k): v for k, v in values.items()}):
        try:
            yield
        except httpx.HTTPError as error:
            cause = str(error).partition("\n")[0]
            raise MingciError(
                f"Prefect's server at {url} failed: {cause}. If you set PREFECT_API_URL, start "
                f"that server or unset it; if not, check the disk and {home / 'server.log'}."
            ) from error
        finally:
            # Task records and logs are sent in the background, and the server may be about to stop.
            # In a thread with an event loop, such as a notebook's, these calls would not wait.
            with ThreadPoolExecutor() as threads:
                for sender in (EventsWorker, APILogWorker):
                    threads.submit(sender.drain_all, timeout=30, at_exit=False)
