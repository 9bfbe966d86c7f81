"""A plug-in as the pipeline sees it: de-duplicated, cached, concurrent and within a budget."""

import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np

from mingci.arrays import Ints
from mingci.errors import MingciError
from mingci.search.plugin import Plugin

T = TypeVar("T")
Terms = tuple[str, ...]

_log = logging.getLogger(__name__)


class RemoteBackend:
    def __init__(self, plugin: Plugin) -> None:
        self.capabilities = plugin.capabilities
        self.plugin_module = type(plugin).__module__
        self.queries_sent = 0
        self._plugin = plugin
        # Batches take turns, so that threads together send no query twice and pass no limit.
        self._turn = threading.Lock()
        self._counter = threading.Lock()

    def revision(self) -> str:
        """Changes when answers may have: the content changed, or the age limit came round."""
        return f"{self._plugin.revision()}/{self._plugin.cache.period()}"

    def snippets(self, phrases: Sequence[str], *, limit: int) -> list[list[str]]:
        # Where counts are of snippets, one answer serves them and every limit.
        depth = self._plugin.max_count or limit
        found: list[list[str]] = self._answer(
            ("snippet", depth),
            [(phrase,) for phrase in phrases],
            lambda batch: self._plugin.snippets(batch, limit=depth),
            nothing=[],
        )
        return [sentences[:limit] for sentences in found]

    def counts(self, phrases: Sequence[str]) -> Ints:
        if depth := self._plugin.max_count:
            return np.array([len(each) for each in self.snippets(phrases, limit=depth)], np.int64)
        return self._count("count", [(phrase,) for phrase in phrases], self._plugin.counts)

    def gap_counts(self, lefts: Sequence[str], rights: Sequence[str]) -> Ints:
        if not self.capabilities.has_gaps:
            name = self._plugin.connection.name
            raise MingciError(f"The backend {name} cannot search with gaps: leave out the *.")
        return self._count("gap", list(zip(lefts, rights, strict=True)), self._plugin.gap_counts)

    def _count(self, kind: str, queries: list[Terms], ask: Callable[..., Ints]) -> Ints:
        counts = self._answer(
            (kind,), queries, lambda *terms: [int(count) for count in ask(*terms)], nothing=0
        )
        return np.array(counts, np.int64)

    def _answer(
        self,
        kind: tuple[str | int, ...],
        queries: list[Terms],
        ask: Callable[..., list[T]],
        *,
        nothing: T,
    ) -> list[T]:
        """`ask` takes a list for each place in a query: the phrases, or the lefts and rights."""
        keys = [kind + terms for terms in dict.fromkeys(queries) if all(map(_can_match, terms))]
        if not keys:
            return [nothing] * len(queries)
        cache = self._plugin.cache
        with self._turn:
            revision = self._plugin.revision()
            cache.drop_other_revisions(revision)
            answers = cache.get(keys, revision=revision)
            missing = [key for key in keys if key not in answers]
            self._announce(str(kind[0]), needed=len(keys), missing=len(missing))

            def fetch(batch: list[Any]) -> None:
                with self._counter:
                    self.queries_sent += len(batch)
                columns = list(zip(*batch, strict=True))[len(kind) :]
                fetched = dict(zip(batch, ask(*map(list, columns)), strict=True))
                cache.put(fetched, revision=revision)
                answers.update(fetched)

            self._in_batches(fetch, missing)
        return [answers.get(kind + terms, nothing) for terms in queries]

    def _announce(self, kind: str, *, needed: int, missing: int) -> None:
        service, budget = self._plugin.client.service, self._plugin.connection.budget
        _log.info(
            "%s: %d %s queries needed, %d cached, %d to send",
            *(service, needed, kind, needed - missing, missing),
        )
        if budget is not None and self.queries_sent + missing > budget:
            raise MingciError(
                f"{service} needs {missing} more queries, and {budget - self.queries_sent} "
                f"of the budget of {budget} are left: raise the budget, or give fewer phrases."
            )

    def _in_batches(self, fetch: Callable[[list[T]], None], queries: list[T]) -> None:
        """After a failure no batch starts, but those in flight finish, so that they are saved."""
        size, workers = self._plugin.batch_size, self._plugin.connection.concurrency or 1
        starts = iter(range(0, len(queries), size))
        stop = threading.Event()

        def work() -> None:
            try:
                while not stop.is_set():
                    with self._counter:
                        start = next(starts, None)
                    if start is None:
                        return
                    fetch(queries[start : start + size])
            except BaseException:
                stop.set()
                raise

        with ThreadPoolExecutor(workers) as pool:
            try:
                for future in [pool.submit(work) for _ in range(workers)]:
                    future.result()
            finally:
                stop.set()


def _can_match(term: str) -> bool:
    return bool(term) and "\n" not in term
