"""Worker processes on this machine. They import this module, so it does not import Prefect."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor
from importlib import import_module
from queue import LifoQueue
from threading import Thread

import psutil
from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor, process_executor

from mingci.errors import MingciError
from mingci.process import collect_seldom, hide_pandas

_BYTES_PER_WORKER = 1 << 30
# A container's memory limit may be far below what the machine reports as free.
_MAX_WORKERS = 8


def default_worker_count() -> int:
    """A worker a core, as far as the free memory goes."""
    affordable = psutil.virtual_memory().available // _BYTES_PER_WORKER
    return max(1, min(int(cpu_count()), affordable, _MAX_WORKERS))


class Workers:
    """Each starts only when all the earlier ones are busy, so a small job pays for few."""

    def __init__(self, count: int) -> None:
        self._started: list[ProcessPoolExecutor] = []
        self._idle: LifoQueue[ProcessPoolExecutor | None] = LifoQueue()
        for _ in range(count):
            self._idle.put(None)

    def warm(self, count: int, modules: Iterable[str]) -> None:
        """Start this many and have them load the modules, without waiting for them."""
        taken = [self._idle.get() for _ in range(min(count, self._idle.qsize()))]
        for worker in taken:
            self._idle.put(worker or self._start(modules))

    def call(self, work: Callable[[], int]) -> int:
        worker = self._idle.get() or self._start()
        try:
            result: int = worker.submit(work).result()
            return result
        except BrokenExecutor:
            raise MingciError(
                "A worker process died, most likely for want of memory; run again with fewer "
                "--workers."
            ) from None
        finally:
            self._idle.put(worker)

    def kill(self) -> None:
        for worker in self._started:
            worker.shutdown(kill_workers=True)

    def _start(self, modules: Iterable[str] = ()) -> ProcessPoolExecutor:
        worker = ProcessPoolExecutor(1, initializer=_follow, initargs=(os.getpid(),))
        self._started.append(worker)
        for module in modules:
            worker.submit(_load, module)
        return worker


def _load(module: str) -> None:
    import_module(module)


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and die with it even if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    # loky would take a stage's working memory for a leak, and start the worker anew.
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    collect_seldom()
    hide_pandas()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=watch, daemon=True).start()
