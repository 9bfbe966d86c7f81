import os
from functools import partial

import psutil
import pytest

from mingci.errors import MingciError
from mingci.tasks.workers import Workers


def test_an_idle_worker_is_used_again_and_ends_with_the_run():
    workers = Workers(8)
    first, second = workers.call(os.getpid), workers.call(os.getpid)
    workers.kill()
    assert first == second != os.getpid()
    assert not psutil.pid_exists(first)


def test_a_workers_death_is_explained():
    workers = Workers(1)
    with pytest.raises(MingciError, match="fewer --workers"):
        workers.call(partial(os._exit, 9))
    workers.kill()


def test_a_warmed_worker_has_its_modules_and_is_not_started_twice():
    workers, before = Workers(2), set(psutil.Process().children())
    for _ in range(2):
        workers.warm(1, ["colorsys"])
    is_loaded = workers.call(partial(eval, "'colorsys' in __import__('sys').modules"))
    started = [p for p in set(psutil.Process().children()) - before if "popen" in str(p.cmdline())]
    workers.kill()
    assert is_loaded
    assert len(started) == 1
