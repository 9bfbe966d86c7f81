"""What a run reads from its settings before it starts: labels, source words and phrases."""

import logging
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.corpus.characters import normalise
from mingci.errors import MingciError
from mingci.metaphor.asked import as_phrases, prepare_asked
from mingci.metaphor.attributes import by_source_word
from mingci.metaphor.evidence import Recipe
from mingci.metaphor.labels import (
    load_labels,
    prepare_labels,
    source_words_of,
    starter_labels,
    starter_source_words,
)
from mingci.metaphor.models import starter_model
from mingci.metaphor.sources import rank_sources
from mingci.search.saved import SavedCorpus
from mingci.settings import Settings
from mingci.store.corrections import read_corrections
from mingci.store.workspace import Workspace
from mingci.tables.inputs import read_attributes, read_phrases, read_words

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Inputs:
    labels: pa.Table
    """LABELLED and `is_correction`."""
    source_words: list[str]
    """Every candidate of these gets a verdict."""
    asked: pa.Table | None
    """The user's own phrases, which get verdicts."""
    extends_starter: bool
    recipe: Recipe

    @classmethod
    def read(cls, settings: Settings) -> Self:
        labels = load_labels(settings.labels) if settings.labels else starter_labels()
        recipe, asked, source_words = read_recipe(settings), None, []
        if settings.phrases:
            listed = as_phrases(read_phrases(settings.phrases))
            asked = prepare_asked(listed, user_words=recipe.user_words)
            if any(asked["sentence"].to_pylist()):
                _log.info(
                    "A run judges each phrase once, in the corpus; `classify` reads sentences."
                )
        if settings.sources:
            source_words = sorted(set(normalise(read_words(settings.sources))))
        elif not settings.phrases:
            source_words = source_words_of(labels) if settings.labels else starter_source_words()
        if not (source_words or settings.discover or (asked and len(asked))):
            raise MingciError(f"{settings.sources or settings.phrases} is empty; list some words.")
        corrections = prepare_labels(read_corrections(Workspace.open(settings.workspace)))
        extends_starter = settings.labels is None and settings.method == "full"
        return cls(_corrected(labels, corrections), source_words, asked, extends_starter, recipe)

    def with_discovered(self, corpus: SavedCorpus, count: int) -> Self:
        """With the `count` likeliest further source words of the corpus."""
        if not count:
            return self
        known = set(self.source_words)
        labels = starter_model().precedents.table() if self.extends_starter else self.labels
        ranked = rank_sources(labels, corpus.open())["source_word"].to_pylist()
        found = [word for word in ranked if word not in known][:count]
        return replace(self, source_words=sorted([*known, *found]))

    @property
    def guests(self) -> pa.Table:
        """The labelled phrases to search for even if they are no candidates.

        The starter networks have learned from the starter labels already. What is left to learn
        is best learned from those that this corpus yields.
        """
        return (
            self.labels.filter(self.labels["is_correction"])
            if self.extends_starter
            else self.labels
        )

    @property
    def mined_words(self) -> list[str]:
        """Labelled and asked phrases need their source words' clusters too."""
        tables = [self.guests] if self.asked is None else [self.guests, self.asked]
        heads = {head for table in tables for head in pc.unique(table["source_word"]).to_pylist()}
        return sorted(heads.union(self.source_words) - {""})


def read_recipe(settings: Settings) -> Recipe:
    attributes = {}
    if settings.attributes:
        table = read_attributes(settings.attributes).select(["source_word", "attribute"])
        plain = {name: normalise(values) for name, values in table.to_pydict().items()}
        attributes = by_source_word(pa.table(plain))
    return Recipe(
        settings.snippet_limit,
        settings.cluster_threshold,
        settings.low_frequency,
        settings.candidates,
        read_words(settings.user_dictionary) if settings.user_dictionary else [],
        attributes,
    )


def _corrected(labels: pa.Table, corrections: pa.Table) -> pa.Table:
    is_replaced = pc.is_in(labels["phrase"], corrections["phrase"].combine_chunks())
    kept = labels.filter(pc.invert(is_replaced))
    is_correction = np.arange(len(kept) + len(corrections)) >= len(kept)
    return pa.concat_tables([kept, corrections]).append_column("is_correction", [is_correction])
