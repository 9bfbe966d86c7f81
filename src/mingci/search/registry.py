"""Finding a remote backend by name. Importing this module costs next to nothing."""

from dataclasses import replace
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import TYPE_CHECKING

from mingci.errors import MingciError
from mingci.search.connection import Backoff, Connection

if TYPE_CHECKING:
    from mingci.search.remote import RemoteBackend

__all__ = ["Backoff", "Connection", "backend_names", "open_backend"]

GROUP = "mingci.backends"
_BUILT_IN = (
    EntryPoint("opensearch", "mingci.search.opensearch:OpenSearch", GROUP),
    EntryPoint("searxng", "mingci.search.searxng:SearXNG", GROUP),
)


def backend_names() -> list[str]:
    """The remote backends: built in, and installed."""
    return sorted(_entry_points())


def open_backend(
    connection: Connection,
    *,
    cache: Path,
    secret: str | None = None,
    backoff: Backoff | None = None,
) -> "RemoteBackend":
    """A backend for one run, with its answers kept in the folder `cache`. Sends nothing yet.

    `secret` is user:password or an API key, and defaults to MINGCI_BACKEND_SECRET.
    """
    from mingci.search.cache import QueryCache
    from mingci.search.client import Client
    from mingci.search.remote import RemoteBackend

    name, choices = connection.name, ", ".join(backend_names())
    entry_point = _entry_points().get(name)
    if entry_point is None:
        raise MingciError(f"There is no remote backend {name!r}: choose local, {choices}.")
    if not connection.url:
        raise MingciError(f"A remote backend ({choices}) needs an address: give --backend-url.")
    try:
        plugin = entry_point.load()
    except (ImportError, AttributeError) as error:
        raise MingciError(f"The backend {name} does not load ({error}): reinstall it.") from None
    connection = replace(
        connection,
        concurrency=connection.concurrency or plugin.concurrency,
        requests_per_second=connection.requests_per_second or plugin.requests_per_second,
    )
    client = Client(connection, secret=secret, key_header=plugin.key_header, backoff=backoff)
    return RemoteBackend(plugin(connection, client, QueryCache(cache, connection)))


def _entry_points() -> dict[str, EntryPoint]:
    return {each.name: each for each in (*entry_points(group=GROUP), *_BUILT_IN)}
