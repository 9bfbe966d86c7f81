"""From evidence to verdicts: with a new model, or with the last run's."""

import logging

from mingci.metaphor.inputs import Inputs
from mingci.metaphor.models import MODEL_FILE
from mingci.metaphor.saved import SavedEvidence
from mingci.store.outputs import find_outputs
from mingci.store.records import RunRecord, manifest
from mingci.tasks import judging, reuse
from mingci.tasks.run import Run

JUDGING_STAGES = [judging.model, judging.verdicts]

# With the recipe, these decide what kind of evidence a model was trained on.
_KIND = ("method", "labels", "backend", "backend_url", "backend_index", "with_local")


def judge_phrases(run: Run, evidence: list[SavedEvidence], inputs: Inputs) -> None:
    if run.settings.reuse_model and (last := _reusable_run(run)):
        [kept] = last.outputs(run.workspace, "model")
        earlier = [shard.path for shard in last.outputs(run.workspace, "verdicts")]
        model = run.one(reuse.model, file=kept.folder / MODEL_FILE, table=kept.path)
        run.each(reuse.verdicts, {"evidence": evidence}, model=model, earlier=earlier)
        return
    model = run.one(
        judging.model,
        evidence=evidence,
        labels=inputs.labels,
        method=run.settings.method,
        extends_starter=inputs.extends_starter,
        seed=run.settings.seed,
    )
    run.each(judging.verdicts, {"evidence": evidence}, model=model)


def _reusable_run(run: Run) -> RunRecord | None:
    last, now = manifest(run.workspace, "run"), run.record
    if (
        last
        and last.inputs["recipe"] == now.inputs["recipe"]
        and all(last.settings[name] == now.settings[name] for name in _KIND)
        and all(
            find_outputs(output.folder)
            for stage in JUDGING_STAGES
            for output in last.outputs(run.workspace, stage.name)
        )
    ):
        return last
    logging.getLogger(__name__).info("No model of the last run fits these settings; training one.")
    return None
