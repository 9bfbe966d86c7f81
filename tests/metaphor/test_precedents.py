"""The votes of precedents and senses against a plain loop."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mingci.corpus.characters import normalise
from mingci.metaphor.encoding import Encoded, likeness_vectors, topic_vectors
from mingci.metaphor.parsing import parse
from mingci.metaphor.precedents import Precedents
from mingci.metaphor.senses import Senses, load_senses

HEADS = st.sampled_from(["海洋", "天平", "车票", "囧囧"])
MODIFIERS = st.sampled_from(["知识", "电子", "正义", "南极", "量子泡沫"])
ROWS = st.lists(st.tuples(MODIFIERS, HEADS, st.integers(0, 3), st.integers(0, 2)), min_size=1)
quick = settings(derandomize=True, max_examples=40, deadline=None)


def parts_of(rows):
    return parse([row[0] + row[1] for row in rows], [row[1] for row in rows])


def plain_votes(modifier, kinds):
    """`kinds` has a list of words for each."""
    columns = []
    for words in kinds:
        likeness = likeness_vectors(words) @ likeness_vectors([modifier])[0]
        weights = np.exp(7 * (likeness - 1)) / 0.02
        broad = 4 * likeness.sum() / (len(words) + 1)
        near, nearest = np.log1p(weights.sum()) / 2, np.log1p(weights @ weights) / 4
        columns.append([broad, near, nearest, np.log1p(len(words)) / 2])
    return np.ravel(columns, "F")


@quick
@given(ROWS, ROWS, st.booleans())
def test_precedents_vote_by_source_word_and_by_modifier(known, asked, has_folds):
    _, _, labels, folds = map(np.array, zip(*known, strict=True))
    precedents = Precedents.of(parts_of(known), labels, folds)
    own_folds = np.array([row[3] for row in asked]) if has_folds else None
    votes = precedents.votes(Encoded.of(parts_of(asked)), own_folds)
    known = [(m, *row[1:]) for m, row in zip(modifiers_of(known), known, strict=True)]
    for modifier, (_, head, _, fold), row in zip(modifiers_of(asked), asked, votes, strict=True):
        seen = [each for each in known if not (has_folds and each[3] == fold)]
        kinds = [[m for m, h, label, _ in seen if (h, label) == (head, k)] for k in range(4)]
        tally = [sum((m, label) == (modifier, k) for m, _, label, _ in seen) for k in range(4)]
        expected = [*plain_votes(modifier, kinds), *np.log1p(tally) / 2]
        assert row == pytest.approx(expected, abs=1e-3)


def modifiers_of(rows):
    return parts_of(rows)["modifier"].to_pylist()


@quick
@given(ROWS)
def test_senses_vote_by_the_columns_of_an_entry(asked):
    table, encoded = load_senses(), Encoded.of(parts_of(asked))
    entries = table.filter([noun in ("海洋", "天平", "车票") for noun in table["noun"].to_pylist()])
    entries = {noun: cells for noun, *cells in map(dict.values, entries.to_pylist())}
    senses = Senses.of(encoded.heads)
    votes, topics = senses.votes(encoded.modifiers), senses.topics()[encoded.heads.ids]
    for row, modifier in enumerate(modifiers_of(asked)):
        kinds = [cell.split() for cell in entries.get(asked[row][1], [""] * 4)]
        assert votes[row] == pytest.approx(plain_votes(modifier, kinds), abs=1e-3)
        sums = [topic_vectors(words).sum(axis=0) for words in kinds]
        expected = [each / max(np.linalg.norm(each), 1e-6) for each in sums]
        assert np.allclose(topics[row], expected, atol=1e-4)


def test_a_correction_replaces_its_precedent():
    known = [("知识", "海洋"), ("电子", "天平"), ("南极", "海洋")]
    precedents = Precedents.of(parts_of(known), np.array([1, 0, 0]), np.zeros(3, int))
    updated = precedents.updated(parts_of(known[:1]), np.array([2]), np.zeros(1, int))
    nearest = updated.nearest(Encoded.of(parts_of([("学问", "海洋")])), 5)
    assert [each[:2] for each in nearest] == [("知识海洋", "name"), ("南极海洋", "literal")]


def test_the_dictionary_has_each_noun_once_and_in_its_plain_form():
    nouns = load_senses()["noun"].to_pylist()
    assert normalise(nouns) == sorted(set(nouns))
