"""What the author of a remote backend subclasses."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from mingci.arrays import Ints
from mingci.corpus.sentences import split_sentences
from mingci.search.backend import Capabilities
from mingci.search.cache import QueryCache
from mingci.search.client import Client
from mingci.search.connection import Connection


class Plugin(ABC):
    """Answers queries that are distinct and not cached, `batch_size` at most, in several threads.

    A method that cannot answer raises: whatever it returns is cached as the truth.
    """

    capabilities: Capabilities
    batch_size = 1
    concurrency = 4
    requests_per_second = math.inf
    key_header = ("Authorization", "Bearer {}")
    """The header that carries a secret which is not user:password."""
    max_count: int | None = 100
    """A count is the number of snippets, up to this. None if you override `counts`."""

    def __init__(self, connection: Connection, client: Client, cache: QueryCache) -> None:
        self.connection, self.client, self.cache = connection, client, cache

    @abstractmethod
    def snippets(self, phrases: Sequence[str], *, limit: int) -> list[list[str]]: ...

    def counts(self, phrases: Sequence[str]) -> Ints:
        if self.max_count is None:
            raise NotImplementedError
        return np.array([len(each) for each in self.snippets(phrases, limit=self.max_count)], int)

    def gap_counts(self, lefts: Sequence[str], rights: Sequence[str]) -> Ints:
        raise NotImplementedError

    def revision(self) -> str:
        """Changes when the service's content is known to have changed. Asked before each batch."""
        return ""


def sentences_with(phrase: str, texts: Sequence[str]) -> list[str]:
    """The distinct normalised sentences of the texts that hold the phrase, in order."""
    if not texts:
        return []
    sentences = split_sentences(list(texts))["text"].to_pylist()
    return list(dict.fromkeys(sentence for sentence in sentences if phrase in sentence))
