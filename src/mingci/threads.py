"""Work that is mostly numpy's or the tagger's, and so runs outside the interpreter's lock."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 3
"""More would mostly wait for the lock, and each holds an item in memory."""


def side_by_side(
    function: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[tuple[Item, Result]]:
    """Each item with its result, in order. Items are taken a few at a time, to bound memory."""
    count, pending = min(os.cpu_count() or 1, MAX_THREADS), iter(items)
    while batch := list(islice(pending, count)):
        if len(batch) == 1:
            yield batch[0], function(batch[0])
            continue
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1), ThreadPoolExecutor(count) as threads:
            results = list(threads.map(function, batch))
        yield from zip(batch, results, strict=True)
