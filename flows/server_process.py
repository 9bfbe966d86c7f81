"""A workspace's Prefect server, as a process: `python -m mingci.flows.server_process [PORT]`.

It prints its address at once, and clients queue on the socket while Prefect loads. It stops when
its stdin closes, so it never outlives the process that started it. Without a port it only records
runs; with one it also has the UI and the scheduler.
"""

import asyncio
import os
import shutil
import socket
import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path
from threading import Event, Thread

from filelock import FileLock
from platformdirs import user_cache_path

from mingci.atomic import replacing
from mingci.errors import MingciError
from mingci.flows import NO_TELEMETRY
from mingci.process import collect_seldom

_SERVICE = "PREFECT_SERVER_SERVICES_"
_SETTINGS = {
    "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
    "PREFECT_SERVER_DATABASE_TIMEOUT": "60",
    "PREFECT_SERVER_UI_API_URL": "/api",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    # Written one by one, task records fall behind, and those still queued at exit are lost.
    f"{_SERVICE}TASK_RUN_RECORDER_BATCH_SIZE": "1000",
    f"{_SERVICE}TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
    f"{_SERVICE}EVENT_PERSISTER_BATCH_SIZE": "1000",
    f"{_SERVICE}EVENT_PERSISTER_FLUSH_INTERVAL": "1",
}
_RECORDING_ONLY = {
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    f"{_SERVICE}TRIGGERS_ENABLED": "false",
}


def main(port: int | None) -> None:
    """The current folder is Prefect's home."""
    listener = socket.create_server(("127.0.0.1", port or 0))
    address = f"http://127.0.0.1:{listener.getsockname()[1]}"
    print(address, flush=True)
    collect_seldom()
    home = Path.cwd()
    os.environ.pop("PREFECT_PROFILE", None)
    os.environ.update(NO_TELEMETRY | _SETTINGS | (_RECORDING_ONLY if port is None else {}))
    os.environ["PREFECT_HOME"] = str(home)
    os.environ["PREFECT_PROFILES_PATH"] = str(home / "profiles.toml")
    os.environ["PREFECT_SERVER_UI_STATIC_DIRECTORY"] = str(home / "ui")
    # By default any web page could call the API, and so start processes on this machine.
    os.environ["PREFECT_SERVER_CORS_ALLOWED_ORIGINS"] = address
    asyncio.run(_serve(listener, home, is_recording_only=port is None))


async def _prepare_database(home: Path) -> None:
    """Prefect's migrations take seconds, so a new database is a copy of their last result."""
    from prefect import __version__
    from prefect.server.database import provide_database_interface

    database, unfinished = home / "prefect.db", home / "migrating"
    template = user_cache_path("mingci") / f"prefect-{__version__}.db"
    if is_new := unfinished.exists() or not database.exists():
        for stale in home.glob("prefect.db*"):
            stale.unlink()
        unfinished.touch()
        with suppress(OSError):
            shutil.copyfile(template, database)
    await provide_database_interface().create_db()
    unfinished.unlink(missing_ok=True)
    if is_new and not os.access(template, os.R_OK):
        with (
            suppress(MingciError, sqlite3.Error),
            replacing(template) as draft,
            closing(sqlite3.connect(database)) as empty,
        ):
            empty.execute("VACUUM INTO ?", [str(draft)])


async def _serve(listener: socket.socket, home: Path, *, is_recording_only: bool) -> None:
    has_loaded, is_orphaned = Event(), Event()
    Thread(target=_watch_parent, args=(has_loaded, is_orphaned), daemon=True).start()
    import uvicorn
    from prefect.server.api.server import create_app

    has_loaded.set()
    with FileLock(home / "migration.lock"):
        await _prepare_database(home)
    app = create_app(ephemeral=is_recording_only)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=5))

    def stop_with_parent() -> None:
        is_orphaned.wait()
        server.should_exit = True

    Thread(target=stop_with_parent, daemon=True).start()
    await server.serve([listener])
    # Everything is written, and tearing the interpreter down would keep the run waiting.
    os._exit(0)


def _watch_parent(has_loaded: Event, is_orphaned: Event) -> None:
    os.read(sys.stdin.fileno(), 1)
    if not has_loaded.is_set():
        os._exit(0)
    is_orphaned.set()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else None)
