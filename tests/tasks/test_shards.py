import os
from types import SimpleNamespace

import pyarrow as pa
from prefect import flow

from mingci.flows.server import connected
from mingci.settings import Settings
from mingci.store.outputs import find_outputs
from mingci.store.workspace import Workspace
from mingci.tasks.shards import shard_runner
from mingci.tasks.stage import stage


@stage(pa.schema([("process", pa.int64())]))
def where(search):
    return pa.table({"process": [os.getpid()]})


def test_shards_that_query_a_remote_backend_stay_in_this_process(tmp_path, prefect_server):
    arguments = {"search": SimpleNamespace(is_remote=True)}
    shards = {name: (tmp_path / name, arguments) for name in "ab"}

    @flow
    def compute():
        with shard_runner(Settings(workers=2)) as runner:
            return len(list(runner.compute(where, shards)))

    with connected(Workspace.create(tmp_path)):
        assert compute() == 2
    for folder, _ in shards.values():
        assert find_outputs(folder)[0].read()["process"].to_pylist() == [os.getpid()]
