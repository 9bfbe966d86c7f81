"""The stages that gather evidence on phrases: steps 1 to 7 of the metaphor paper."""

from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from mingci.arrays import NO_INTS
from mingci.metaphor.attributes import (
    ATTRIBUTE_HITS,
    ATTRIBUTES,
    count_attribute_hits,
    mine_attributes,
)
from mingci.metaphor.candidates import CANDIDATES, merge, mine, mine_results
from mingci.metaphor.clusters import CLUSTERS, cluster_phrases
from mingci.metaphor.contexts import CONTEXTS, Contexts, gather_contexts
from mingci.metaphor.features import FEATURES, assemble_features
from mingci.metaphor.phrases import PHRASES, list_phrases, shard_phrases
from mingci.metaphor.snippets import SNIPPETS, fetch_snippets, hit_counts, mentions
from mingci.search.choice import Search
from mingci.search.shard import Shard
from mingci.store.outputs import Output, read_all
from mingci.tasks.stage import stage


@stage(CANDIDATES)
def candidates(origin: Output | Search, source_words: list[str], limit: int) -> pa.Table:
    """From one shard of the index, or from a backend's results."""
    if isinstance(origin, Search):
        return mine_results(origin.open(), source_words, limit=limit)
    return mine(Shard.open(origin.folder, NO_INTS), source_words)


@stage(PHRASES)
def phrases(
    candidates: list[Output], guests: pa.Table, asked: pa.Table | None, source_words: list[str]
) -> Iterator[pa.Table]:
    mined = merge([each.read() for each in candidates])
    return shard_phrases(list_phrases(mined, guests, reported=asked, reported_heads=source_words))


@stage(SNIPPETS)
def snippets(phrases: Output, search: Search, limit: int) -> pa.Table:
    return fetch_snippets(_texts(phrases), search.open(), limit=limit)


@stage(CONTEXTS)
def contexts(phrases: Output, snippets: Output, search: Search, user_words: list[str]) -> pa.Table:
    found = mentions(_texts(phrases), snippets.read(), search.open(), user_words=user_words)
    return gather_contexts(found)


@stage(CLUSTERS)
def clusters(
    phrases: Output, snippets: Output, contexts: Output, threshold: float, low_frequency: int
) -> pa.Table:
    return cluster_phrases(
        phrases.read(),
        Contexts.from_table(contexts.read(), phrases.rows),
        hit_counts(snippets.read(), phrases.rows),
        threshold=threshold,
        low_frequency=low_frequency,
    )


@stage(ATTRIBUTES)
def attributes(
    phrases: list[Output], search: Search, given: Mapping[str, Sequence[str]]
) -> pa.Table:
    """One task for all source words, since each task has to open every shard of the corpus."""
    heads = pc.unique(read_all(phrases, ["source_word"])["source_word"]).to_pylist()
    return mine_attributes(sorted(heads), search.open(), given=given)


@stage(ATTRIBUTE_HITS)
def attribute_hits(
    phrases: Output, snippets: Output, attributes: Output, search: Search
) -> pa.Table:
    hits = hit_counts(snippets.read(), phrases.rows)
    return count_attribute_hits(phrases.read(), hits, attributes.read(), search.open())


@stage(FEATURES, is_light=True)
def features(
    phrases: Output, snippets: Output, clusters: Output, attributes: Output, attribute_hits: Output
) -> pa.Table:
    hits = hit_counts(snippets.read(), phrases.rows)
    tables = (each.read() for each in (clusters, attributes, attribute_hits))
    return assemble_features(phrases.read(), hits, *tables)


def _texts(phrases: Output) -> list[str]:
    texts: list[str] = phrases.read(["phrase"])["phrase"].to_pylist()
    return texts
