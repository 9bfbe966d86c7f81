"""OpenSearch or Elasticsearch, with a document for each distinct sentence."""

import uuid
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

import numpy as np

from mingci.arrays import Ints
from mingci.corpus.sentences import fingerprint
from mingci.errors import MingciError
from mingci.search import opensearch_wire as wire
from mingci.search.backend import Capabilities
from mingci.search.client import Client, RefusedError, TransientError, is_transient
from mingci.search.connection import Backoff, Connection
from mingci.search.opensearch_wire import Json
from mingci.search.plugin import Plugin

_BULK_SIZE = 2000


class OpenSearch(Plugin):
    capabilities = Capabilities(has_exact_counts=True, has_gaps=True, page_size=10_000)
    batch_size = 200
    concurrency = 2
    key_header = ("Authorization", "ApiKey {}")
    max_count = None
    _index = ""

    def revision(self) -> str:
        """The index behind the alias. Queries name it, so a rebuild cannot mix into a batch."""
        formats = _our_indexes(self.client, self.connection.index)
        if list(formats.values()) != [wire.FORMAT]:
            raise MingciError(
                f"{self.client.service} has no current index {self.connection.index!r}: "
                "build it with `mingci index`."
            )
        (self._index,) = formats
        return self._index

    def snippets(self, phrases: Sequence[str], *, limit: int) -> list[list[str]]:
        options = {
            "size": min(limit, self.capabilities.page_size),
            "sort": "fingerprint",
            # The index has the same order, so a search that need not count can stop early.
            "track_total_hits": 1,
            "stored_fields": "_none_",
            "docvalue_fields": ["text"],
        }
        found = self._search(wire.phrase_queries(phrases), options)
        return [[hit.fields.text[0] for hit in each.hits] for each in found]

    def counts(self, phrases: Sequence[str]) -> Ints:
        return self._count(wire.phrase_queries(phrases))

    def gap_counts(self, lefts: Sequence[str], rights: Sequence[str]) -> Ints:
        return self._count(wire.gap_queries(lefts, rights))

    def _count(self, queries: list[Json]) -> Ints:
        found = self._search(queries, {"size": 0, "track_total_hits": True})
        return np.array([each.total.value for each in found], np.int64)

    def _search(self, queries: list[Json], options: Json) -> list[wire.Hits]:
        path = f"{self._index or self.revision()}/_msearch"
        found: dict[int, wire.Hits] = {}

        def attempt() -> None:
            rows = [row for row in range(len(queries)) if row not in found]
            searches = self.client.send(
                "POST",
                path,
                wire.Searches,
                params={"filter_path": wire.SEARCH_FIELDS},
                body=wire.lines(
                    line
                    for row in rows
                    for line in ({"request_cache": False}, {"query": queries[row], **options})
                ),
                content_type=wire.NDJSON,
            ).responses
            if len(searches) == len(rows):
                for row, each in zip(rows, searches, strict=True):
                    if each.hits and each.shards and not (each.shards.failed or each.timed_out):
                        found[row] = each.hits
            _check(self.client, searches, expected=len(rows))
            if len(found) < len(queries):
                raise TransientError("a search timed out or missed a shard")

        self.client.retry(attempt)
        return [found[row] for row in range(len(queries))]


def index_sentences(
    connection: Connection,
    sentences: Iterable[str],
    *,
    secret: str | None = None,
    shards: int = 1,
    backoff: Backoff | None = None,
) -> int:
    """Replace the index with these normalised sentences, and return how many were sent.

    Searches see the old index until the new one is whole, and keep it if anything fails.
    """
    if connection.name != "opensearch" or not connection.url:
        raise MingciError("To build an index, give --backend opensearch and --backend-url.")
    connect = partial(Client, connection, secret=secret, key_header=OpenSearch.key_header)
    client = connect(backoff=backoff)
    alias, index = connection.index, f"{connection.index}-{uuid.uuid4().hex}"
    _our_indexes(client, alias)
    try:
        _create(client, index, wire.layout(alias, shards=shards))
        total = _fill(client, index, sentences)
        old = _our_indexes(client, alias)
    except BaseException:
        # A client that has given up sends no more.
        with suppress(MingciError):
            _delete(connect(backoff=Backoff(patience=5)), index)
        raise
    # With a pattern the swap can be repeated after a lost reply, and two at once leave one index.
    swap = [
        {"remove": {"index": f"{alias}-*", "alias": alias}},
        {"add": {"index": index, "alias": alias}},
    ]
    if not client.request(
        "POST", "_aliases", wire.Acknowledged, json={"actions": swap}
    ).acknowledged:
        raise MingciError(client.describe("did not confirm the new index: index again."))
    for name in old:
        _delete(client, name)
    return total


def _our_indexes(client: Client, alias: str) -> dict[str, int]:
    """The format of each index behind the alias. Raises if the name is someone else's."""
    try:
        indexes = client.get(f"{alias}/_mapping", wire.Indexes)
    except RefusedError as error:
        if error.status == 404:
            return {}
        raise
    marks = {
        name: each.mappings.get("_meta", {}).get("mingci", {}) for name, each in indexes.items()
    }
    if any(mark.get("alias") != alias for mark in marks.values()):
        raise MingciError(
            f"{client.service} has an index {alias!r} that mingci did not build under that name: "
            "choose another index name."
        )
    return {name: mark["format"] for name, mark in marks.items()}


def _create(client: Client, index: str, layout: Json) -> None:
    try:
        client.request("PUT", index, wire.Acknowledged, json=layout)
    except RefusedError as error:
        # The name is random, so it exists only if an attempt worked and its reply was lost.
        if "resource_already_exists" not in str(error):
            raise


def _fill(client: Client, index: str, sentences: Iterable[str]) -> int:
    total, remaining = 0, iter(sentences)
    while batch := list(islice(remaining, _BULK_SIZE)):
        _write(client, index, batch)
        total += len(batch)
    if not total:
        raise MingciError("There are no sentences to index: check the corpus.")

    def refresh() -> None:
        if client.send("POST", f"{index}/_refresh", wire.Refreshed).shards.failed:
            raise TransientError("a shard did not refresh")

    client.retry(refresh)
    return total


def _write(client: Client, index: str, sentences: list[str]) -> None:
    # With fingerprints as ids, a repeated request writes no sentence twice.
    prints = map(fingerprint, sentences)
    body = wire.lines(
        line
        for text, padded, mark in zip(sentences, wire.pad(sentences), prints, strict=True)
        for line in (
            {"index": {"_id": f"{mark:x}"}},
            {"fingerprint": mark, "text": text, "padded": padded},
        )
    )

    def attempt() -> None:
        writes = client.send(
            "POST",
            f"{index}/_bulk",
            wire.Writes,
            params={"filter_path": wire.WRITE_FIELDS},
            body=body,
            content_type=wire.NDJSON,
        )
        outcomes = [outcome for item in writes.items for outcome in item.values()]
        _check(client, outcomes, expected=len(sentences))

    client.retry(attempt)


def _delete(client: Client, index: str) -> None:
    client.request("DELETE", f"{index}?ignore_unavailable=true", wire.Acknowledged)


def _check(client: Client, outcomes: Sequence[wire.Outcome], *, expected: int) -> None:
    if len(outcomes) != expected:
        raise TransientError(f"{len(outcomes)} answers to a batch of {expected}")
    for outcome in outcomes:
        if outcome.status >= 300:
            cause = f"status {outcome.status} within a batch ({outcome.error})"
            if is_transient(outcome.status):
                raise TransientError(cause)
            raise MingciError(client.describe(f"answered {cause}. Check the index and run again."))
