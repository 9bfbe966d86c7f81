"""Searching the corpus of the last run, or a remote backend."""

from typing import Any

import pyarrow as pa

from mingci.api.frames import Tabular
from mingci.api.workspace import open_workspace
from mingci.errors import MingciError
from mingci.search.backend import Backend
from mingci.search.choice import Search
from mingci.search.concordance import LINES, concordance_lines, count_matches, query_pieces
from mingci.search.saved import SavedCorpus
from mingci.settings import Settings, load_settings


def count(query: str, **options: Any) -> int:
    """The places where a match starts; on a remote backend, the distinct sentences with one."""
    settings = load_settings(**options)
    if settings.backend == "local":
        return count_matches(SavedCorpus.latest(open_workspace(settings.workspace)).open(), query)
    match query_pieces(query):
        case [phrase]:
            return int(_remote(settings).counts([phrase])[0])
        case [left, right]:
            return int(_remote(settings).gap_counts([left], [right])[0])
    raise MingciError("A remote backend counts queries with one * at most.")


@Tabular
def concordance(query: str, *, limit: int = 20, **options: Any) -> pa.Table:
    """Matches in their sentences. `*` is a gap of up to six characters with no punctuation."""
    if limit < 1:
        raise MingciError("Give a limit of 1 or more.")
    settings = load_settings(**options)
    if settings.backend == "local":
        corpus = SavedCorpus.latest(open_workspace(settings.workspace))
        return concordance_lines(corpus, query, limit=limit)
    phrase, *gaps = query_pieces(query)
    if gaps:
        raise MingciError("A remote backend only counts queries with a *; add --count.")
    [found] = _remote(settings).snippets([phrase], limit=limit)
    rows = [dict(zip(LINES.names, each.partition(phrase), strict=False)) for each in found]
    return pa.Table.from_pylist(rows, LINES)


def _remote(settings: Settings) -> Backend:
    return Search.of(settings, open_workspace(settings.workspace), None).open()
