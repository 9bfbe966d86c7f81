"""What a stage is: a pure function, a schema, and a place in the cache.

Worker processes import this module and the stages, so neither imports Prefect.
"""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import pyarrow as pa
from threadpoolctl import threadpool_limits

from mingci.errors import MingciError
from mingci.store.keys import code_digest, digest, file_digest
from mingci.store.outputs import TABLE, Output, drafting, write_parquet

StageFunction = Callable[..., pa.Table | Iterable[pa.Table]]


@dataclass(frozen=True)
class Stage:
    """The function returns a table, or yields the shards of one.

    If it has a parameter `folder`, it may write further files there.
    """

    function: StageFunction
    schema: pa.Schema
    is_light: bool
    """A light stage runs in the flow's own process: it is quick, or waits on the network."""

    @property
    def name(self) -> str:
        return self.function.__name__

    def key(self, arguments: dict[str, Any]) -> str:
        return digest(self.name, str(self.schema), code_digest(self.function), arguments)

    def compute(self, folder: Path, arguments: dict[str, Any]) -> int:
        """Fill a folder of the cache, and count its rows."""
        # One thread, since the order in which threads add up would show in the results.
        with drafting(folder) as (draft, outputs), threadpool_limits(1):
            if "folder" in inspect.signature(self.function).parameters:
                arguments = arguments | {"folder": draft}
            result = self.function(**arguments)
            if isinstance(result, pa.Table):
                self._write(result, draft / TABLE)
                outputs.append(Output(folder, folder.name, len(result)))
                return len(result)
            for number, shard in enumerate(result):
                path = draft / f"shard-{number}.parquet"
                self._write(shard, path)
                # Keyed by content, so that what follows an unchanged shard stays cached.
                outputs.append(Output(folder, file_digest(path), len(shard), path.name))
            return sum(output.rows for output in outputs)

    def compute_elsewhere(self, code: str, folder: Path, arguments: dict[str, Any]) -> int:
        """On another machine, which must have the workspace and the code that the key names."""
        if not (cache := folder.parents[1]).is_dir():
            raise MingciError(f"A Dask worker has no {cache}; mount the workspace at that path.")
        if code != code_digest(self.function):
            raise MingciError(
                "A Dask worker has another version of mingci or its libraries; install the same "
                "ones everywhere, and restart the workers."
            )
        return self.compute(folder, arguments)

    def _write(self, table: pa.Table, path: Path) -> None:
        if not table.schema.equals(self.schema):
            raise TypeError(f"{self.name} declares\n{self.schema}\nbut made\n{table.schema}")
        write_parquet(table, path)

    def __reduce__(self) -> tuple[Any, ...]:
        return _find_stage, (self.function.__module__, self.name)


def stage(schema: pa.Schema, *, is_light: bool = False) -> Callable[[StageFunction], Stage]:
    return lambda function: Stage(function, schema, is_light)


def _find_stage(module: str, name: str) -> Stage:
    found: Stage = getattr(import_module(module), name)
    return found
