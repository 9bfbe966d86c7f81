"""Phrases and their contexts as dense vectors, from what the lexicon knows of their words."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.arrays import Floats, Ints
from mingci.lexicon import BLOCKS, CLASSES, TRAITS, load_lexicon, unit
from mingci.metaphor.parsing import REVERSED, SIMILE

if TYPE_CHECKING:
    from mingci.metaphor.contexts import Contexts

_SIZES = {"position": 80, "topic": 48, "meaning": 64}
_SCALE = 4
"""Brings the entries of a unit vector near those of the other features."""
_TAGS = "n nr nrt ns nt nz v vn a an b j l s t z eng m r d p c f i q x w u uj ul k cut"
TAGS = pa.array(_TAGS.split())
_NEIGHBOUR_SIZES = {"left": 48, "right": 48, "left_2": 16, "right_2": 16}

VECTOR_SIZE = sum(_SIZES.values())


@dataclass(frozen=True)
class Words:
    """The distinct words of one column; `ids` gives that of each phrase."""

    words: pa.Array
    ids: Ints
    blocks: dict[str, Floats]
    classes: Ints
    features: Floats

    @classmethod
    def of(cls, words: pa.ChunkedArray, tags: pa.ChunkedArray) -> Self:
        lexicon, encoded = load_lexicon(), words.combine_chunks().dictionary_encode()
        distinct, ids = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
        blocks = lexicon.embed(distinct, _SIZES | {"affinity": BLOCKS["affinity"]})
        blocks |= {name: unit(blocks[name]) for name in _SIZES}
        # An unknown word takes after its last piece, which is its head.
        rows = np.array([lexicon.pieces(word)[0] for word in distinct], np.int64)
        is_known = lexicon.find(distinct) >= 0
        traits = dict(zip(TRAITS, lexicon.traits[rows].astype(np.float32).T, strict=True))
        is_rated = traits["is_rated"] * is_known
        lengths = pc.utf8_length(encoded.dictionary).to_numpy()
        scalars = np.column_stack(
            [
                traits["figurative"] / 3,
                np.sqrt(traits["figurative"]),
                traits["figurative"] / 3 * is_rated,
                is_rated,
                is_known,
                np.log(lexicon.counts[rows]) * is_known / 5,
                traits["as_modifier"] * is_known / 3,
                traits["as_head"] * is_known / 3,
                traits["head_figurative"],
                2 * traits["peer_figurative"] - 2,
                lengths == 1,
                lengths == 3,
                lengths > 3,
            ]
        ).astype(np.float32)
        first = np.zeros(len(distinct), np.int64)
        first[ids] = np.arange(len(ids))
        classes = lexicon.classes[rows]
        parts = [
            *(_SCALE * blocks[name] for name in _SIZES),
            np.eye(len(CLASSES), dtype=np.float32)[classes] * (0.5 + is_rated[:, None] / 2),
            _one_hot_tags(tags.take(first)),
            scalars,
        ]
        return cls(encoded.dictionary, ids, blocks, classes, np.hstack(parts))

    @cached_property
    def likeness(self) -> Floats:
        """Their `likeness_vectors`."""
        return _joined([self.blocks[name] for name in _SIZES])


@dataclass(frozen=True)
class Encoded:
    modifiers: Words
    heads: Words
    pairs: Floats
    """How well modifier and head fit."""

    @classmethod
    def of(cls, parts: pa.Table) -> Self:
        modifiers = Words.of(parts["modifier"], parts["modifier_tag"])
        heads = Words.of(parts["source_word"], parts["source_tag"])
        head_classes = heads.classes[heads.ids]
        columns = [
            *(
                5 * _dot(modifiers.blocks[b][modifiers.ids], heads.blocks[b][heads.ids])
                for b in _SIZES
            ),
            modifiers.blocks["affinity"][modifiers.ids, head_classes],
            modifiers.classes[modifiers.ids] == head_classes,
            pc.is_in(parts["link"], pa.array(["的", "之"])).to_numpy(),
            *(4 * pc.equal(parts["link"], link).to_numpy() for link in (SIMILE, REVERSED)),
            load_lexicon().find(parts["phrase"].to_pylist()) >= 0,
        ]
        return cls(modifiers, heads, np.column_stack(columns).astype(np.float32))

    def matrix(self) -> Floats:
        words = (each.features[each.ids] for each in (self.modifiers, self.heads))
        return np.hstack([*words, self.pairs])

    def context_matrix(self, contexts: "Contexts", senses: Floats) -> Floats:
        """A row of zeros for a phrase with no snippets; else the last column is one.

        `senses` has each source word's topics, in pairs of a literal and a figurative one.
        """
        lexicon = load_lexicon()
        terms, matrices = contexts.in_use(list(contexts.matrices))
        counts = dict(zip(contexts.matrices, matrices, strict=True))
        rows = lexicon.find(terms)
        vectors = {
            name: unit(block) * (rows >= 0)[:, None]
            for name, block in lexicon.vectors(rows, _SIZES).items()
        }
        snippets = np.maximum(contexts.snippet_counts, 1).astype(np.float32)[:, None]
        bags = counts["word"].sqrt()
        weighted = np.hstack([vectors["topic"], vectors["meaning"]]) * lexicon.idf(terms)[:, None]
        topic, meaning = map(unit, np.hsplit(bags @ weighted, [_SIZES["topic"]]))
        likeness = [
            6 * _dot(bag, words.blocks[name][words.ids])
            for words in (self.heads, self.modifiers)
            for name, bag in (("topic", topic), ("meaning", meaning))
        ]
        fits = np.stack([6 * _dot(topic, own[self.heads.ids]) for own in senses.swapaxes(0, 1)])
        likeness += [*fits, *(2 * (fits[1::2] - fits[::2]))]
        is_concrete = lexicon.are_concrete(rows).astype(np.float32)
        words = np.maximum(bags.sum(axis=1), 1)
        likeness += [4 * (bags @ is_concrete) / words, np.log(words / snippets[:, 0] + 1) / 2]
        tags = _one_hot_tags(pa.array(terms, pa.string()))
        parts = [
            _SCALE * topic,
            *(
                _SCALE * (counts[side] @ vectors["position"][:, :size]) / snippets
                for side, size in _NEIGHBOUR_SIZES.items()
            ),
            *(1.5 * (counts[f"{side}_tag"] @ tags) / snippets for side in ("left", "right")),
            np.column_stack([*likeness, np.ones(len(snippets))]),
        ]
        matrix: Floats = np.hstack(parts, dtype=np.float32) * (contexts.snippet_counts > 0)[:, None]
        return matrix


def likeness_vectors(words: list[str]) -> Floats:
    """Unit vectors whose dot product says how alike two words are."""
    return _joined([*map(unit, load_lexicon().embed(words, _SIZES).values())])


def topic_vectors(words: list[str]) -> Floats:
    return unit(load_lexicon().embed(words, {"topic": _SIZES["topic"]})["topic"])


def _joined(units: list[Floats]) -> Floats:
    return np.hstack(units) * np.float32(len(units) ** -0.5)


def _dot(left: Floats, right: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->i", left, right)
    return products


def _one_hot_tags(tags: pa.Array | pa.ChunkedArray) -> Floats:
    places = pc.index_in(tags, TAGS).fill_null(len(TAGS)).to_numpy()
    rows: Floats = np.eye(len(TAGS) + 1, len(TAGS), dtype=np.float32)[places]
    return rows
