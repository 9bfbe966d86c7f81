"""The web, through a SearXNG server. Counts are of the snippets seen, and so lower bounds."""

import re
from collections.abc import Sequence

import msgspec

from mingci.errors import MingciError
from mingci.search.backend import Capabilities
from mingci.search.client import RefusedError, TransientError
from mingci.search.connection import SECRET_VARIABLE
from mingci.search.plugin import Plugin, sentences_with

MAX_PAGES = 10
MAX_BARREN_PAGES = 2
"""Engines pad rare phrases with loose matches, so stop after this many in a row add nothing."""

# A quote would end the phrase, and SearXNG obeys a word that starts with ! : < or ?.
_OPERATORS = re.compile(r'["“”＂\\]|\s+(?=[!:<?])')
_ELISION = re.compile(r"\.{3,}")


class _Result(msgspec.Struct):
    title: str | None = None
    content: str | None = None


class _Page(msgspec.Struct):
    results: list[_Result]
    unresponsive_engines: list[list[str]] = []


class SearXNG(Plugin):
    capabilities = Capabilities(has_exact_counts=False, has_gaps=False, page_size=10)
    requests_per_second = 4

    def snippets(self, phrases: Sequence[str], *, limit: int) -> list[list[str]]:
        return [self._page_through(phrase, limit) for phrase in phrases]

    def _page_through(self, phrase: str, limit: int) -> list[str]:
        query = quote(phrase)
        bookmark = ("bookmark", limit, phrase)
        progress: tuple[int, int, list[str]] = self.cache.get([bookmark]).get(bookmark, (1, 0, []))
        number, barren, found = progress
        while query and number <= MAX_PAGES and barren < MAX_BARREN_PAGES and len(found) < limit:
            try:
                results = self._page(query, number)
            except MingciError:
                # The next run goes on from this page.
                if number > 1:
                    self.cache.put({bookmark: (number, barren, found)})
                raise
            if not results:
                break
            texts = [text or "" for result in results for text in (result.title, result.content)]
            pieces = [piece for text in texts for piece in _ELISION.split(text)]
            new = [each for each in sentences_with(phrase, pieces) if each not in found]
            number, barren, found = number + 1, 0 if new else barren + 1, found + new
        return found[:limit]

    def _page(self, query: str, number: int) -> list[_Result]:
        def attempt() -> list[_Result]:
            page = self.client.send(
                "GET",
                "search",
                _Page,
                params={"q": query, "format": "json", "language": "zh-CN", "pageno": number},
            )
            # Even beside other engines' results: counts from different engines do not compare.
            if page.unresponsive_engines:
                engines = ", ".join(": ".join(engine) for engine in page.unresponsive_engines)
                raise TransientError(
                    f"HTTP 200 with unresponsive engines ({engines})",
                    mend="Wait, or disable them in its settings.yml,",
                )
            return page.results

        try:
            return self.client.retry(attempt)
        except RefusedError as error:
            if error.status != 403:
                raise
            raise MingciError(
                f"{self.client.service} answered HTTP 403 Forbidden. Add json to search.formats "
                f"in its settings.yml, or check {SECRET_VARIABLE} if it has a password."
            ) from None


def quote(phrase: str) -> str:
    """A query with no operators that finds at least the pages that hold the phrase."""
    parts = (part.strip() for part in _OPERATORS.split(phrase))
    return " ".join(f'"{part}"' for part in parts if part)
