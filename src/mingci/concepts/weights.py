"""Weighting each noun's measure words."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.preprocessing import normalize

from mingci.arrays import Floats, Ints
from mingci.corpus.characters import normalise
from mingci.settings import Method

WEIGHTS = pa.schema(
    [("noun", pa.string()), ("measure_word", pa.string()), ("weight", pa.float32())]
)

# What the dictionary's entry and the noun's last character are worth, in attested pairs.
_ENTRY_PAIRS = 3
_ENDING_PAIRS = 8
_RELIABLE_PAIRS = 3
_USUAL_SHARE = 0.02
_LEAST_SHARE = 0.001


def information_load(nouns: int, seen_with: Ints) -> Floats:
    """il, the paper's formula 1."""
    load: Floats = np.log(nouns / np.maximum(seen_with, 1))
    return load


def mf_il(counts: Floats) -> Floats:
    """The paper's formulas 2 and 3, for a row a noun and a column a measure word."""
    largest = counts.max(axis=1, keepdims=True, initial=1)
    frequency = np.where(counts > 0, 0.5 + 0.5 * counts / largest, 0)
    weights: Floats = frequency * information_load(len(counts), np.count_nonzero(counts, axis=0))
    return weights


def weigh(counts: pa.Table, nouns: Sequence[str], *, method: Method) -> pa.Table:
    """A row for each weight that is not 0."""
    known = pc.unique(counts["noun"])
    measure_words = pc.unique(counts["measure_word"]).sort()
    cells = _places(counts["noun"], known), _places(counts["measure_word"], measure_words)
    # The last row stays empty, for unknown nouns.
    shape = len(known) + 1, len(measure_words)
    attested, listed = (
        sparse.csr_array((counts[name].to_numpy().astype(float), cells), shape=shape)
        for name in ("count", "is_listed")
    )
    plain = pa.array(normalise(nouns), pa.string())
    rows = _places(plain, known)
    if method == "paper":
        weights = mf_il(attested[rows].maximum(listed[rows]).toarray())
    else:
        own = attested[rows] + _ENTRY_PAIRS * _shares(listed[rows])
        shares = _shares(own + _ENDING_PAIRS * _by_ending(attested, listed, known, plain)).toarray()
        usual = np.count_nonzero(shares > _USUAL_SHARE, axis=0)
        load = information_load(len(nouns) + 1, usual)
        weights = np.where(shares > _LEAST_SHARE, np.sqrt(shares) * load, 0)
    noun, word = np.nonzero(weights)
    columns = [pa.array(nouns).take(noun), measure_words.take(word), weights[noun, word]]
    return pa.table(columns, schema=WEIGHTS)


def weight_matrix(weights: pa.Table, nouns: Sequence[str]) -> tuple[Floats, list[str]]:
    """A unit row a noun, or zeros, and the measure word of each column."""
    words = pc.unique(weights["measure_word"]).sort()
    matrix = np.zeros((len(nouns), max(len(words), 1)), np.float32)
    rows = _places(weights["noun"], pa.array(nouns, pa.string()))
    matrix[rows, _places(weights["measure_word"], words)] = weights["weight"].to_numpy()
    return normalize(matrix), words.to_pylist()


def _by_ending(
    attested: sparse.csr_array, listed: sparse.csr_array, known: pa.Array, nouns: pa.Array
) -> sparse.csr_array:
    """For each noun, the shares of measure words among all nouns with its last character."""
    known_endings = pc.utf8_slice_codeunits(known, -1)
    endings = pc.unique(known_endings)
    cells = _places(known_endings, endings), np.arange(len(known))
    members = sparse.csr_array((np.ones(len(known)), cells), (len(endings) + 1, len(known) + 1))
    # A noun has one vote however common it is, and less if it was hardly seen.
    votes = sparse.diags_array(1 / np.maximum(attested.sum(axis=1), _RELIABLE_PAIRS)) @ attested
    shares = _shares(_shares(members @ votes) + _shares(members @ _shares(listed)))
    return shares[_places(pc.utf8_slice_codeunits(nouns, -1), endings)]


def _shares(counts: sparse.csr_array) -> sparse.csr_array:
    return sparse.diags_array(1 / np.maximum(counts.sum(axis=1), 1e-9)) @ counts


def _places(strings: pa.Array, among: pa.Array) -> Ints:
    """One past the last place for a string that is not there."""
    places: Ints = np.asarray(pc.index_in(strings, among).fill_null(len(among)))
    return places
