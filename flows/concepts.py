"""Noun concepts from measure words, after Wang Meng and Yu Shiwen (2014)."""

from mingci.concepts.inputs import Inputs
from mingci.flows.corpus import CORPUS_STAGES, index_corpus
from mingci.flows.workspace_flow import workspace_flow
from mingci.report.page import publish, template_files
from mingci.settings import Settings
from mingci.store.records import RunRecord
from mingci.tasks import concepts as stages
from mingci.tasks.measure_pairs import measure_pairs
from mingci.tasks.run import start_run

STAGES = [
    *CORPUS_STAGES,
    measure_pairs,
    stages.measure_counts,
    stages.nouns,
    stages.measure_weights,
    stages.noun_vectors,
    stages.concepts,
    stages.concept_tree,
    stages.concept_confusion,
    stages.concept_scores,
    stages.concept_report,
]


@workspace_flow
def concepts(settings: Settings) -> RunRecord:
    given, method = Inputs.read(settings), settings.method
    with start_run("concepts", settings, STAGES) as run:
        corpus = index_corpus(run)
        pairs = run.each(measure_pairs, {"index": corpus.index})
        totals = run.one(
            stages.measure_counts,
            found=pairs,
            corpus=corpus,
            given=given.nouns,
            entries=given.entries,
            method=method,
        )
        nouns = run.one(stages.nouns, totals=totals, given=given.nouns)
        weighted = run.one(stages.measure_weights, totals=totals, nouns=nouns, method=method)
        embedded = run.one(
            stages.noun_vectors, weighted=weighted, nouns=nouns, corpus=corpus, method=method
        )
        grouped = run.one(
            stages.concepts,
            nouns=nouns,
            embedded=embedded,
            clusters=settings.clusters,
            method=method,
            seed=settings.seed,
        )
        tree = run.one(stages.concept_tree, concepts=grouped, embedded=embedded, weighted=weighted)
        confusion = run.one(stages.concept_confusion, concepts=grouped, classes=given.classes)
        scores = run.one(stages.concept_scores, confusion=confusion)
        tables = {"concepts": grouped, "tree": tree, "weights": weighted}
        tables |= {"confusion": confusion, "scores": scores}
        page = run.one(
            stages.concept_report, tables=tables, method=method, templates=template_files()
        )
        publish(page, run.workspace.root / "concepts.html")
        run.record.skipped |= given.skipped
        run.record.inputs = {"measure_entries": given.entries}
    return run.record
