"""The evidence stages in one call, for phrases that a run did not cover."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from mingci.arrays import Flags
from mingci.metaphor.attributes import count_attribute_hits, mine_attributes
from mingci.metaphor.candidates import merge, mine, mine_results
from mingci.metaphor.clusters import cluster_phrases
from mingci.metaphor.contexts import Contexts, gather_contexts
from mingci.metaphor.features import Evidence, assemble_features
from mingci.metaphor.phrases import list_phrases, shard_phrases
from mingci.metaphor.snippets import fetch_snippets, hit_counts, mentions
from mingci.search.backend import Backend
from mingci.search.choice import Search
from mingci.search.saved import SavedCorpus
from mingci.settings import Settings, settings_from
from mingci.store.records import RunRecord
from mingci.store.workspace import Workspace


@dataclass(frozen=True)
class Gathered:
    evidence: Evidence
    attribute_hits: pa.Table


@dataclass(frozen=True)
class Recipe:
    """The settings of a run that shape its evidence."""

    snippet_limit: int = Settings.snippet_limit
    cluster_threshold: float = Settings.cluster_threshold
    low_frequency: int = Settings.low_frequency
    candidates: str = Settings.candidates
    user_words: Sequence[str] = ()
    attributes: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def gather(self, phrases: pa.Table, backend: Backend) -> Gathered:
        """For a table of PHRASES that holds whole source words."""
        texts = phrases["phrase"].to_pylist()
        snippets = fetch_snippets(texts, backend, limit=self.snippet_limit)
        found = mentions(texts, snippets, backend, user_words=self.user_words)
        contexts = Contexts.from_table(gather_contexts(found), len(phrases))
        hits = hit_counts(snippets, len(phrases))
        clusters = cluster_phrases(
            phrases,
            contexts,
            hits,
            threshold=self.cluster_threshold,
            low_frequency=self.low_frequency,
        )
        heads = pc.unique(phrases["source_word"]).to_pylist()
        attributes = mine_attributes(heads, backend, given=self.attributes)
        attribute_hits = count_attribute_hits(phrases, hits, attributes, backend)
        features = assemble_features(phrases, hits, clusters, attributes, attribute_hits)
        return Gathered(Evidence.of(phrases, features, contexts), attribute_hits)


@dataclass(frozen=True)
class Gatherer:
    """Gathers evidence as a finished run did."""

    recipe: Recipe
    corpus: SavedCorpus
    search: Search

    @classmethod
    def of_run(cls, workspace: Workspace, run: RunRecord) -> Self:
        corpus = SavedCorpus.of_run(workspace, run)
        search = Search.of(settings_from(run.settings), workspace, corpus)
        return cls(Recipe(**run.inputs["recipe"]), corpus, search)

    def is_found(self, phrases: list[str]) -> Flags:
        return self.search.open().counts(phrases) > 0

    def gather(self, asked: pa.Table) -> Iterator[Gathered]:
        """For a table of ASKED, and for the mined phrases of its source words, shard by shard."""
        if not len(asked):
            return
        backend, heads = self.search.open(), pc.unique(asked["source_word"]).to_pylist()
        mined = []
        if self.recipe.candidates == "corpus":
            mined = [mine(shard, heads) for shard in self.corpus.open().shards]
        elif self.recipe.candidates == "backend":
            mined = [mine_results(backend, heads, limit=self.recipe.snippet_limit)]
        for phrases in shard_phrases(list_phrases(merge(mined), asked)):
            yield self.recipe.gather(phrases, backend)
