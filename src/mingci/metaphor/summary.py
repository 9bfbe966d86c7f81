"""What a run found, in a few lines."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.lexicon import load_lexicon
from mingci.metaphor.labels import label_ids
from mingci.metaphor.verdicts import LABELS, apply_corrections
from mingci.store.corrections import read_corrections
from mingci.store.outputs import read_all
from mingci.store.records import RunRecord
from mingci.store.workspace import Workspace

_EXAMPLES = 12


def current_verdicts(workspace: Workspace, run: RunRecord) -> pa.Table:
    """A run's VERDICTS, with the user's corrections applied."""
    table = read_all(run.outputs(workspace, "verdicts"))
    judged = apply_corrections(table, table["normalised"], read_corrections(workspace))
    for name in judged.column_names:
        table = table.set_column(table.column_names.index(name), name, judged[name])
    return table


def summarise(run: RunRecord) -> str:
    workspace = Workspace.open(Path(run.settings["workspace"]))
    verdicts = current_verdicts(workspace, run)
    counts = np.bincount(label_ids(verdicts["label"]), minlength=len(LABELS))
    metaphors = verdicts.filter(pc.equal(verdicts["label"], "metaphor"))
    # Those of a concrete source word are the most vivid.
    lexicon = load_lexicon()
    heads = lexicon.find(metaphors["normalised_source_word"].to_pylist())
    metaphors = metaphors.append_column("is_vivid", [lexicon.are_concrete(heads)])
    order = [(name, "descending") for name in ("is_vivid", "is_certain", "hits", "phrase")]
    finds = metaphors.sort_by(order).group_by("source_word", use_threads=False)
    examples = finds.aggregate([("phrase", "first")])["phrase_first"][:_EXAMPLES].to_pylist()
    lines = [
        f"{run.stages['sentences'].rows:,} sentences gave {len(verdicts):,} phrases: "
        + ", ".join(f"{count:,} {label}" for count, label in zip(counts, LABELS, strict=True)),
        *(f"Skipped, {reason}: {count:,}" for reason, count in run.skipped.items()),
        f"Metaphors include: {' '.join(examples)}" if examples else "No metaphors were found.",
        f"Results: the view `verdicts` in {workspace.catalogue}",
        f"Report: {workspace.report}",
    ]
    return "\n".join(lines)
