"""The stages from a searchable corpus to noun concepts."""

from pathlib import Path

import pyarrow as pa

from mingci.concepts import counts, evaluation, grouping, pairs, vectors, weights
from mingci.concepts.dictionary import load_dictionary
from mingci.report.concepts import concepts_page
from mingci.report.page import PAGE, write_page
from mingci.search.saved import SavedCorpus
from mingci.settings import Method
from mingci.store.outputs import Output
from mingci.tasks.stage import stage


@stage(counts.COUNTS)
def measure_counts(
    found: list[Output],
    corpus: SavedCorpus,
    given: list[str] | None,
    entries: list[tuple[str, str]],
    method: Method,
) -> pa.Table:
    tables = (shard.read(["noun", "measure_word", "compound", "sentence"]) for shard in found)
    every = counts.with_compounds(pairs.gather_pairs(tables, corpus.open().shards), given or [])
    return counts.count_pairs(every, load_dictionary(method, entries))


@stage(counts.NOUNS)
def nouns(totals: Output, given: list[str] | None) -> pa.Table:
    return counts.choose_nouns(totals.read(), given)


@stage(weights.WEIGHTS)
def measure_weights(totals: Output, nouns: Output, method: Method) -> pa.Table:
    return weights.weigh(totals.read(), nouns.read()["noun"].to_pylist(), method=method)


@stage(vectors.VECTORS)
def noun_vectors(weighted: Output, nouns: Output, corpus: SavedCorpus, method: Method) -> pa.Table:
    words = nouns.read()["noun"].to_pylist()
    return vectors.noun_vectors(weighted.read(), words, corpus.open(), method=method)


@stage(grouping.CONCEPTS)
def concepts(
    nouns: Output, embedded: Output, clusters: int | None, method: Method, seed: int
) -> pa.Table:
    rows = vectors.as_matrix(embedded.read())
    return grouping.group_nouns(nouns.read(), rows, clusters=clusters, method=method, seed=seed)


@stage(grouping.TREE)
def concept_tree(concepts: Output, embedded: Output, weighted: Output) -> pa.Table:
    return grouping.build_tree(concepts.read(), vectors.as_matrix(embedded.read()), weighted.read())


@stage(evaluation.CONFUSION)
def concept_confusion(concepts: Output, classes: dict[str, str]) -> pa.Table:
    rows = concepts.read().to_pydict()
    return evaluation.confuse(rows["cluster"], [classes.get(noun, "") for noun in rows["noun"]])


@stage(evaluation.SCORES)
def concept_scores(confusion: Output) -> pa.Table:
    return evaluation.score(confusion.read())


@stage(PAGE)
def concept_report(
    tables: dict[str, Output], method: Method, templates: list[Path], folder: Path
) -> pa.Table:
    read = {name: table.read() for name, table in tables.items()}
    return write_page(concepts_page(**read, method=method).encode(), folder)
