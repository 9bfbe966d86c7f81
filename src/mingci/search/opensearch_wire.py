"""The JSON that we exchange with OpenSearch: the index's layout, queries and replies.

A token is a character. Each punctuation mark is followed by MAX_GAP filler tokens, in the index and
in queries alike. A phrase then matches just where it did, and no gap is wide enough to hold a mark.
"""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import msgspec
import numpy as np

from mingci.arrays import offsets
from mingci.corpus import characters
from mingci.errors import MingciError
from mingci.search.backend import MAX_GAP

Json = dict[str, Any]

FORMAT = 1
MAX_GAP_TOKENS = 600
"""Each is a clause or two, and a server takes 1,024 clauses by default."""
NDJSON = "application/x-ndjson"
SEARCH_FIELDS = (
    "responses.status,responses.error.reason,responses.error.root_cause.reason,"
    "responses.timed_out,responses._shards.failed,responses.hits.total,responses.hits.hits.fields"
)
WRITE_FIELDS = "items.*.status,items.*.error.reason"


def layout(alias: str, *, shards: int) -> Json:
    return {
        "settings": {
            "number_of_shards": shards,
            "auto_expand_replicas": "0-1",
            "refresh_interval": -1,
            "sort.field": "fingerprint",
            "analysis": {
                "tokenizer": {"character": {"type": "ngram", "min_gram": 1, "max_gram": 1}},
                "analyzer": {"character": {"tokenizer": "character"}},
            },
        },
        "mappings": {
            "_meta": {"mingci": {"alias": alias, "format": FORMAT}},
            "dynamic": "strict",
            "_source": {"excludes": ["padded"]},
            "properties": {
                "fingerprint": {"type": "long", "index": False},
                "text": {"type": "keyword", "index": False},
                "padded": {"type": "text", "analyzer": "character", "norms": False},
            },
        },
    }


def pad(texts: Sequence[str]) -> list[str]:
    """The texts with their fillers. These are newlines, which no sentence or query holds."""
    codes, bounds = characters.pack(texts)
    starts = offsets(1 + MAX_GAP * characters.is_punctuation(codes))
    padded = np.full(starts[-1], characters.NEWLINE, np.uint32)
    padded[starts[:-1]] = codes
    return characters.unpack(padded, starts[bounds[:-1]], starts[bounds[1:]])


def phrase_queries(phrases: Sequence[str]) -> list[Json]:
    return [{"match_phrase": {"padded": phrase}} for phrase in pad(phrases)]


def gap_queries(lefts: Sequence[str], rights: Sequence[str]) -> list[Json]:
    return list(map(_gap_query, pad(lefts), pad(rights)))


def _gap_query(left: str, right: str) -> Json:
    if len(left) + len(right) > MAX_GAP_TOKENS:
        raise MingciError(
            f"The query that starts {''.join(left.split())[:20]} is too long for a search with a "
            f"gap: keep it within {MAX_GAP_TOKENS} characters, a mark counting as {MAX_GAP + 1}."
        )
    first, second = ({"query": part, "ordered": True, "max_gaps": 0} for part in (left, right))
    if left == right:
        # Lucene merges equal neighbours into a repeat that may overlap. This filter drops nothing.
        second["filter"] = {"containing": {"match": first}}
    parts = [{"match": first}, {"match": second}]
    rule = {"all_of": {"intervals": parts, "ordered": True, "max_gaps": MAX_GAP}}
    return {"intervals": {"padded": rule}}


def lines(objects: Iterable[Json]) -> bytes:
    return msgspec.json.Encoder().encode_lines(objects)


class Error(msgspec.Struct, frozen=True):
    reason: str | None = None
    root_cause: tuple["Error", ...] = ()

    def __str__(self) -> str:
        return str(self.root_cause[0] if self.root_cause else self.reason)


class Outcome(msgspec.Struct):
    """One item of a batch, which can fail in a reply that is 200 as a whole."""

    status: int
    error: Error = Error()


class Shards(msgspec.Struct):
    failed: int


class Total(msgspec.Struct):
    value: int


class Fields(msgspec.Struct):
    text: tuple[str]


class Hit(msgspec.Struct):
    fields: Fields


class Hits(msgspec.Struct):
    total: Total
    hits: list[Hit] = []


class Search(Outcome, rename={"shards": "_shards"}):
    timed_out: bool = False
    shards: Shards | None = None
    hits: Hits | None = None


class Searches(msgspec.Struct):
    responses: list[Search]


class Writes(msgspec.Struct):
    items: list[dict[str, Outcome]]


class Index(msgspec.Struct):
    mappings: Json


Indexes = Annotated[dict[str, Index], msgspec.Meta(min_length=1)]


class Acknowledged(msgspec.Struct):
    acknowledged: bool


class Refreshed(msgspec.Struct, rename={"shards": "_shards"}):
    shards: Shards
