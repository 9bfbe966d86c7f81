"""The backend that the settings choose: the corpus, a remote one, or both."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from mingci.arrays import Ints
from mingci.search.backend import Backend, Capabilities
from mingci.search.connection import Connection
from mingci.search.saved import SavedCorpus
from mingci.settings import Settings
from mingci.store.keys import modules_digest
from mingci.store.workspace import Workspace

if TYPE_CHECKING:
    from mingci.search.remote import RemoteBackend


@dataclass(frozen=True)
class Remote:
    connection: Connection
    cache: Path
    session: str
    """Stages of one session share one client, and so one budget and rate limit."""
    secret: str | None = field(default=None, repr=False)

    @lru_cache(maxsize=4)  # noqa: B019
    def open(self) -> "RemoteBackend":
        from mingci.search.registry import open_backend

        return open_backend(self.connection, cache=self.cache, secret=self.secret)


@dataclass(frozen=True)
class Search:
    """A backend that is not yet open, and so can be passed to a task."""

    corpus: SavedCorpus | None
    remote: Remote | None

    @classmethod
    def of(
        cls,
        settings: Settings,
        workspace: Workspace,
        corpus: SavedCorpus | None,
        *,
        session: str = "",
        secret: str | None = None,
    ) -> Self:
        if (connection := connection_of(settings)) is None:
            return cls(corpus, None)
        remote = Remote(connection, workspace.queries, session, secret)
        return cls(corpus if settings.with_local else None, remote)

    @property
    def is_remote(self) -> bool:
        return self.remote is not None

    @property
    def key(self) -> list[str]:
        parts = [self.corpus.key] if self.corpus else []
        if self.remote:
            where = self.remote.connection
            backend = self.remote.open()
            code = modules_digest(__name__, backend.plugin_module)
            parts += [where.name, where.url, where.index, backend.revision(), code]
        return parts

    def open(self) -> Backend:
        backends: list[Backend] = [each.open() for each in (self.corpus, self.remote) if each]
        return backends[0] if len(backends) == 1 else Combined(backends)


def connection_of(settings: Settings) -> Connection | None:
    if settings.backend == "local":
        return None
    return Connection(
        settings.backend,
        settings.backend_url or "",
        settings.backend_index,
        timeout=settings.backend_timeout,
        requests_per_second=settings.requests_per_second,
        concurrency=settings.backend_concurrency,
        budget=settings.query_budget,
        max_age_days=settings.query_max_age_days,
    )


class Combined:
    """Snippets from all. A count is the largest of any, since the backends may overlap."""

    def __init__(self, backends: Sequence[Backend]) -> None:
        self._backends = backends
        self.capabilities = Capabilities(
            has_exact_counts=False,
            has_gaps=all(each.capabilities.has_gaps for each in backends),
            page_size=min(each.capabilities.page_size for each in backends),
        )

    def snippets(self, phrases: Sequence[str], *, limit: int) -> list[list[str]]:
        answers = zip(
            *(each.snippets(phrases, limit=limit) for each in self._backends), strict=True
        )
        return [list(dict.fromkeys(s for found in each for s in found))[:limit] for each in answers]

    def counts(self, phrases: Sequence[str]) -> Ints:
        return _largest([each.counts(phrases) for each in self._backends])

    def gap_counts(self, lefts: Sequence[str], rights: Sequence[str]) -> Ints:
        return _largest([each.gap_counts(lefts, rights) for each in self._backends])


def _largest(counts: list[Ints]) -> Ints:
    largest: Ints = np.max(counts, axis=0)
    return largest
