"""The metaphor pipeline."""

from dataclasses import asdict

from mingci.flows.corpus import CORPUS_STAGES, index_corpus
from mingci.flows.evidence import EVIDENCE_STAGES, gather_evidence
from mingci.flows.judging import JUDGING_STAGES, judge_phrases
from mingci.flows.workspace_flow import workspace_flow
from mingci.metaphor.findings import Findings
from mingci.metaphor.inputs import Inputs
from mingci.report.page import publish
from mingci.settings import Settings
from mingci.store.records import RunRecord
from mingci.tasks.measure_pairs import measure_pairs
from mingci.tasks.report import report, shown_beside
from mingci.tasks.run import start_run

STAGES = [*CORPUS_STAGES, measure_pairs, *EVIDENCE_STAGES, *JUDGING_STAGES, report]


@workspace_flow
def run(settings: Settings) -> RunRecord:
    """Mine a corpus for noun phrases, and tell the metaphors from the rest."""
    with start_run("run", settings, STAGES) as run:
        corpus = index_corpus(run)
        # No later stage reads these. They let `measure` answer at once.
        run.each(measure_pairs, {"index": corpus.index})
        inputs = Inputs.read(settings).with_discovered(corpus, settings.discover)
        run.record.inputs["recipe"] = asdict(inputs.recipe)
        evidence = gather_evidence(run, corpus, inputs)
        judge_phrases(run, evidence, inputs)
        findings = Findings(run.workspace, run.record)
        page = run.one(report, findings=findings, shown=shown_beside(findings))
        publish(page, run.workspace.report)
    return run.record
