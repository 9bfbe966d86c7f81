"""The stages of `evaluate`."""

from pathlib import Path

import pyarrow as pa

from mingci.evaluation.experiments import PREDICTIONS, Experiment, predict
from mingci.evaluation.metrics import CLUSTER_QUALITY, METRICS, score_clusters, score_experiments
from mingci.metaphor.saved import SavedEvidence, labelled_evidence
from mingci.report.evaluation import evaluation_page
from mingci.report.page import PAGE, write_page
from mingci.store.outputs import Output, read_all
from mingci.tasks.stage import stage


@stage(PREDICTIONS)
def predictions(
    experiment: Experiment, evidence: list[SavedEvidence], labels: pa.Table, folds: int, seed: int
) -> pa.Table:
    labelled, labels = labelled_evidence(evidence, labels, with_mates=True)
    return predict(experiment, labelled, labels, folds=folds, seed=seed)


@stage(METRICS, is_light=True)
def metrics(predictions: list[Output]) -> pa.Table:
    return score_experiments([each.read() for each in predictions])


@stage(CLUSTER_QUALITY)
def cluster_quality(evidence: list[SavedEvidence], labels: pa.Table) -> pa.Table:
    labelled, labels = labelled_evidence(evidence, labels)
    return score_clusters(labelled.table["cluster"], labels["label"])


@stage(PAGE, is_light=True)
def evaluation_report(
    predictions: list[Output], metrics: Output, quality: Output, templates: list[Path], folder: Path
) -> pa.Table:
    page = evaluation_page(read_all(predictions), metrics.read(), quality.read())
    return write_page(page.encode(), folder)
