"""A run's results, as tables and as files for other tools."""

from pathlib import Path
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from mingci.api.frames import Tabular
from mingci.api.workspace import Folder, open_workspace
from mingci.atomic import replacing
from mingci.errors import MingciError
from mingci.metaphor.findings import Findings
from mingci.metaphor.occurrences import every_line, example_sentences
from mingci.metaphor.rates import metaphor_rates
from mingci.metaphor.verdicts import LABELS
from mingci.report.anki import anki_cards
from mingci.report.label_studio import label_studio_tasks
from mingci.search.saved import SavedCorpus
from mingci.store.outputs import read_all
from mingci.store.protected import protected_files
from mingci.store.records import manifest, no_run_yet
from mingci.store.workspace import Workspace
from mingci.tables.writing import check_table_path, write_table

Kind = Literal["verdicts", "lines", "rates", "label-studio", "anki"]

_SUFFIXES = {"label-studio": (".json",), "anki": (".txt", ".tsv")}


@Tabular
def results(
    kind: Kind = "verdicts",
    *,
    label: str | None = None,
    by: str | None = None,
    workspace: Folder = None,
) -> pa.Table:
    """A table of the last run, with corrections applied.

    verdicts: a row a phrase, commonest first, of any label or of `label`.
    lines: a row for each occurrence of a metaphor, or of a phrase with `label`.
    rates: metaphors per 10,000 words, in every grouping or in that of `by`.
    """
    _check(kind, label, by)
    if kind in _SUFFIXES:
        raise MingciError(f"{kind} is a file; add --output NAME{_SUFFIXES[kind][0]}.")
    findings = Findings.of(open_workspace(workspace))
    if kind == "verdicts":
        return _verdicts(findings, label).drop_columns(["normalised", "normalised_source_word"])
    if kind == "lines":
        return every_line(findings.corpus, _verdicts(findings, label or "metaphor"))
    rates = metaphor_rates(findings.corpus, findings.verdicts)
    if by and by not in (names := rates["by"].unique().to_pylist()):
        raise MingciError(f"The corpus has no column {by!r}; choose from {names}.")
    return rates.filter(pc.field("by") == by) if by else rates


def export(
    output: Path | str,
    kind: Kind = "verdicts",
    *,
    label: str | None = None,
    by: str | None = None,
    workspace: Folder = None,
) -> None:
    """Write `results` in the format that the suffix names, or Label Studio tasks, or Anki cards."""
    _check(kind, label, by)
    opened, path = open_workspace(workspace), Path(output)
    inputs = protected_files(opened) if path.exists() else []
    if kind not in _SUFFIXES:
        check_table_path(path, inputs=inputs)
        write_table(results.arrow(kind, label=label, by=by, workspace=opened.root), path)
        return
    if path.suffix.lower() not in _SUFFIXES[kind]:
        raise MingciError(f"Cannot write {path}: end its name with {_SUFFIXES[kind][0]}.")
    content = _cards(opened) if kind == "anki" else _tasks(Findings.of(opened), label)
    with replacing(path, inputs=inputs) as draft:
        draft.write_bytes(content)


def _check(kind: str, label: str | None, by: str | None) -> None:
    if kind not in (kinds := ("verdicts", "lines", "rates", *_SUFFIXES)):
        raise MingciError(f"Cannot export {kind!r}; choose from {', '.join(kinds)}.")
    if label and label not in LABELS:
        raise MingciError(f"There is no label {label!r}; choose from {', '.join(LABELS)}.")
    if (by and kind != "rates") or (label and kind in ("rates", "anki")):
        raise MingciError(f"{'--by' if by and kind != 'rates' else '--label'} is not for {kind}.")


def _verdicts(findings: Findings, label: str | None) -> pa.Table:
    table = findings.verdicts.filter(pc.field("label") == label) if label else findings.verdicts
    return table.sort_by([("occurrences", "descending"), ("score", "descending")])


def _tasks(findings: Findings, label: str | None) -> bytes:
    verdicts = _verdicts(findings, label)
    sentences = example_sentences(findings.corpus, verdicts["normalised"].to_pylist())
    return label_studio_tasks(verdicts, sentences)


def _cards(workspace: Workspace) -> bytes:
    if (run := manifest(workspace, "concepts")) is None:
        raise no_run_yet(workspace, "concepts")
    nouns, counts, pairs = (
        read_all(run.outputs(workspace, stage))
        for stage in ("concepts", "measure_counts", "measure_pairs")
    )
    corpus = SavedCorpus.of_run(workspace, run)
    return anki_cards(nouns["noun"].to_pylist(), counts, pairs, corpus).encode()
