"""What our flows add to Prefect's: settings from `mingci.toml`, and a server to record them."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module
from threading import Event
from typing import Any

from prefect import Flow, get_client

from mingci.concepts.dictionary import packaged_dictionary
from mingci.corpus.tokens import cut_words
from mingci.flows.server import connected
from mingci.lexicon import load_lexicon
from mingci.settings import Settings, load_settings
from mingci.store.records import RunRecord
from mingci.store.workspace import Workspace

_PATIENCE_SECONDS = 0.05
# What Prefect and the first stages would load anyway.
_LOADERS = (
    lambda: import_module("fastapi.encoders"),
    lambda: cut_words(["名词"]),
    lambda: load_lexicon().ids,
    packaged_dictionary,
)


class WorkspaceFlow(Flow[..., RunRecord]):
    def __call__(self, settings: Settings | None = None, **options: Any) -> Any:  # type: ignore[override]
        settings = settings or load_settings()
        with connected(Workspace.create(settings.workspace)):
            return self.call_connected(settings, **options)

    def call_connected(self, settings: Settings, **options: Any) -> Any:
        check_server(meanwhile=_LOADERS)
        settings = replace(settings, workspace=settings.workspace.resolve())
        return super().__call__(settings, **options)

    def validate_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        """What a deployment leaves out comes from `mingci.toml` and the environment."""
        given = parameters.get("settings", {})
        return {"settings": given if isinstance(given, Settings) else load_settings(**given)}


def workspace_flow(function: Callable[[Settings], RunRecord]) -> WorkspaceFlow:
    # Results live in the workspace; Prefect need not keep a pickle of the record.
    return WorkspaceFlow(function, name=f"mingci-{function.__name__}", persist_result=False)


def check_server(*, meanwhile: Iterable[Callable[[], object]] = ()) -> None:
    """Wait for a server that is loading, and fail on one that is not there."""
    has_answered = Event()

    def pass_time() -> None:
        for work in meanwhile:
            if not has_answered.wait(_PATIENCE_SECONDS):
                work()

    with get_client(sync_client=True) as client, ThreadPoolExecutor(1) as thread:
        thread.submit(pass_time)
        try:
            if fault := client.api_healthcheck():
                raise fault
        finally:
            has_answered.set()
