"""Array types, and the operations on ragged arrays that numpy lacks."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

NO_INTS: Ints = np.zeros(0, np.int64)
"""Starts a list that is to be concatenated, and may get no other entry."""


def map_array(path: Path) -> NDArray[Any]:
    # Given a Path, numpy would resolve it, which takes as long as the rest.
    array: NDArray[Any] = np.load(str(path), "r").view(np.ndarray)
    return array


def offsets(lengths: ArrayLike) -> Ints:
    """Where each of a row of runs starts, and at last where they all end."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def spread(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Every integer of every range [start, end), as (number of its range, integer)."""
    lengths = ends - starts
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(len(owners)) + np.repeat(starts - offsets(lengths)[:-1], lengths)


def starts_run(*columns: NDArray[Any]) -> Flags:
    """Whether each row differs from the one before it."""
    is_new = np.zeros(len(columns[0]), bool)
    is_new[:1] = True
    for column in columns:
        is_new[1:] |= column[1:] != column[:-1]
    return is_new


def rank_in_run(values: NDArray[Any]) -> Ints:
    """0, 1, 2… along each run of equal values."""
    rows = np.arange(len(values))
    return rows - np.maximum.accumulate(np.where(starts_run(values), rows, 0))


def find(sorted_keys: NDArray[Any], keys: NDArray[Any]) -> tuple[Ints, Flags]:
    """The place of each key among the sorted ones, and whether it is really there."""
    if not len(sorted_keys):
        return np.zeros(len(keys), np.int64), np.zeros(len(keys), bool)
    places = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return places, sorted_keys[places] == keys
