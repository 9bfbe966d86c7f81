"""What the pipeline asks of a search backend."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from mingci.arrays import Ints

MAX_GAP = 6
"""A gap is 0 to 6 characters with no punctuation among them."""


@dataclass(frozen=True)
class Capabilities:
    has_exact_counts: bool
    """False where a count is only a lower bound."""
    has_gaps: bool
    page_size: int
    """The most snippets that one request returns."""


class Backend(Protocol):
    """Answers batches of literal queries, in order.

    Queries and snippets are normalised text. No match crosses a sentence, and a sentence counts
    once however often it is repeated or matches.
    """

    @property
    def capabilities(self) -> Capabilities: ...

    def snippets(self, phrases: Sequence[str], *, limit: int) -> list[list[str]]:
        """Up to `limit` distinct sentences that hold each phrase."""

    def counts(self, phrases: Sequence[str]) -> Ints:
        """How many sentences hold each phrase."""

    def gap_counts(self, lefts: Sequence[str], rights: Sequence[str]) -> Ints:
        """How many sentences hold each left, then a gap, then its right. Needs `has_gaps`."""
