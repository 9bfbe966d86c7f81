"""The metaphor paper's experiments."""

from mingci.evaluation.experiments import EXPERIMENTS, evaluation_inputs
from mingci.flows.corpus import CORPUS_STAGES, index_corpus
from mingci.flows.evidence import EVIDENCE_STAGES, gather_evidence
from mingci.flows.workspace_flow import workspace_flow
from mingci.report.page import publish, template_files
from mingci.settings import Settings
from mingci.store.records import RunRecord
from mingci.tasks import evaluation
from mingci.tasks.run import start_run

STAGES = [
    *CORPUS_STAGES,
    *EVIDENCE_STAGES,
    evaluation.predictions,
    evaluation.metrics,
    evaluation.cluster_quality,
    evaluation.evaluation_report,
]


@workspace_flow
def evaluate(settings: Settings) -> RunRecord:
    """Cross-validate the paper's classifiers and feature sets, and the full method."""
    with start_run("evaluate", settings, STAGES) as run:
        inputs = evaluation_inputs(settings)
        evidence = gather_evidence(run, index_corpus(run), inputs)
        predictions = run.each(
            evaluation.predictions,
            {"experiment": EXPERIMENTS},
            evidence=evidence,
            labels=inputs.labels,
            folds=settings.folds,
            seed=settings.seed,
        )
        metrics = run.one(evaluation.metrics, predictions=predictions)
        quality = run.one(evaluation.cluster_quality, evidence=evidence, labels=inputs.labels)
        report = run.one(
            evaluation.evaluation_report,
            predictions=predictions,
            metrics=metrics,
            quality=quality,
            templates=template_files(),
        )
        publish(report, run.workspace.root / "evaluation.html")
    return run.record
