"""What a run found, in a few lines."""

import numpy as np
import pyarrow.compute as pc

from mingci.lexicon import load_lexicon
from mingci.metaphor.findings import Findings
from mingci.metaphor.labels import label_ids
from mingci.metaphor.verdicts import LABELS

_EXAMPLES = 12


def summarise(findings: Findings) -> str:
    workspace, run, verdicts = findings.workspace, findings.run, findings.verdicts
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
