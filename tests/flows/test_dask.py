import json
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

import pytest

import mingci

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")


def test_a_cluster_gives_the_local_result_and_survives_a_loss(fresh, unbroken, eventually):
    card = fresh.root / "scheduler.json"
    quiet = {"module": "dask", "stderr": subprocess.DEVNULL}
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    fresh.start("scheduler", "--port", 0, "--scheduler-file", card, *common, **quiet)
    address = json.loads(eventually(lambda: card.exists() and card.read_text()))["address"]
    workers = {
        name: fresh.start(
            "worker", address, "--name", name, "--nthreads", 1, "--no-nanny", *common, **quiet
        )
        for name in ("first", "second")
    }
    with distributed.Client(address, set_as_default=False) as client, ThreadPoolExecutor() as pool:
        client.wait_for_workers(2, timeout=240)
        names = {url: each["name"] for url, each in client.scheduler_info()["workers"].items()}
        run = pool.submit(copy_context().run, fresh.run, dask_address=address)

        def busy_after_the_first_stage():
            assert not run.done(), run.result()
            if len(list(fresh.workspace.glob("cache/documents/[!.]*"))) == 3:
                return [names[url] for url, tasks in client.processing().items() if tasks]
            return []

        workers[eventually(busy_after_the_first_stage, every=0.01)[0]].kill()
        run.result(timeout=240)
        assert len(client.scheduler_info()["workers"]) == 1
    assert fresh.verdicts() == unbroken.verdicts()


def test_an_absent_scheduler_is_named(project):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with (
            dask.config.set({"distributed.comm.timeouts.connect": 0.2}),
            pytest.raises(mingci.MingciError, match=f"No Dask scheduler answers at {address}"),
        ):
            project.run(dask_address=address)
