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
