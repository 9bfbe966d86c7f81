"""The stages that learn from labels and give verdicts: steps 8 and 9 of the metaphor paper."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from mingci.metaphor.models import MODEL_FILE, load_model, save_model
from mingci.metaphor.saved import SavedEvidence, labelled_evidence
from mingci.metaphor.training import extend_starter, train_model
from mingci.metaphor.verdicts import VERDICTS, verdict_table
from mingci.settings import Method
from mingci.store.outputs import Output
from mingci.tasks.stage import stage

MODEL = pa.schema(
    [("method", pa.string()), ("labelled_phrases", pa.int64()), ("with_hits", pa.int64())]
)


@stage(MODEL)
def model(
    evidence: list[SavedEvidence],
    labels: pa.Table,
    method: Method,
    extends_starter: bool,
    seed: int,
    folder: Path,
) -> pa.Table:
    labelled, labels = labelled_evidence(evidence, labels)
    if extends_starter:
        trained = extend_starter(labelled, labels, seed=seed)
    else:
        trained = train_model(labelled, labels, method=method, seed=seed)
    save_model(trained, folder / MODEL_FILE)
    with_hits = np.count_nonzero(labelled.table["hits"])
    return pa.table([[method], [len(labels)], [with_hits]], schema=MODEL)


@stage(VERDICTS)
def verdicts(evidence: SavedEvidence, model: Output) -> pa.Table:
    everything = evidence.read()
    reported = everything.take(np.flatnonzero(everything.table["is_reported"]))
    judged = load_model(model.folder / MODEL_FILE).judge(reported, among=everything)
    return verdict_table(reported.table, judged)
