"""Sheets of doubtful verdicts out, and people's labels back in."""

import logging
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from mingci.api.frames import Tabular
from mingci.api.workspace import Folder, open_workspace
from mingci.errors import MingciError
from mingci.metaphor.findings import Findings
from mingci.metaphor.occurrences import example_sentences
from mingci.metaphor.review import agreement_of, disputed, least_certain, read_sheet, with_sheets
from mingci.store.corrections import FINAL, read_codings, settled, write_codings
from mingci.store.records import manifest
from mingci.store.workspace import Workspace

logger = logging.getLogger(__name__)


@Tabular
def review(*, limit: int = 100, workspace: Folder = None) -> pa.Table:
    """The least certain verdicts that nobody has labelled, with an empty column `label`."""
    if limit < 1:
        raise MingciError(f"The limit is {limit}; set it to 1 or more.")
    findings = Findings.of(open_workspace(workspace))
    rows = least_certain(findings.verdicts, read_codings(findings.workspace), limit=limit)
    names = ["normalised", "phrase", "source_word", "label", "score", "occurrences"]
    return _sheet(rows.select(names).rename_columns({"label": "model_label"}), findings)


@Tabular
def disagreements(*, workspace: Folder = None) -> pa.Table:
    """A sheet of the phrases that coders labelled differently, until a final label settles them."""
    opened = open_workspace(workspace)
    return _sheet(disputed(read_codings(opened)), _findings(opened))


@Tabular
def agreement(*, workspace: Folder = None) -> pa.Table:
    """Cohen's kappa for each two coders."""
    return agreement_of(read_codings(open_workspace(workspace)))


def import_review(sheet: Path | str, *, coder: str | None = None, workspace: Folder = None) -> None:
    """Take a sheet's labels as a coder's, who is by default named after the file.

    They become corrections, except where another coder disagrees. The coder `final` settles that.
    """
    opened, path = open_workspace(workspace), Path(sheet)
    findings, coder = _findings(opened), (coder or "").strip() or path.stem
    new = read_sheet(path, coder, findings and findings.verdicts)
    old = _change(Workspace.create(opened.root), lambda codings: with_sheets(codings, new))
    both = old.join(new, ["normalised", "coder"], join_type="inner", right_suffix="_new")
    logger.info("Labels taken from the coder %r: %d", coder, len(new))
    if changed := len(both.filter(pc.field("label") != pc.field("label_new"))):
        logger.info("Earlier labels of that coder that they changed: %d", changed)
    _log_state(opened)


def forget_coder(coder: str, *, workspace: Folder = None) -> None:
    """Withdraw all of a coder's labels."""
    opened = open_workspace(workspace)
    if coder not in (coders := sorted(read_codings(opened)["coder"].unique().to_pylist())):
        raise MingciError(f"There is no coder {coder!r}; choose from {coders}.")
    _change(opened, lambda codings: codings.filter(pc.field("coder") != coder))
    _log_state(opened)


def _findings(workspace: Workspace) -> Findings | None:
    run = manifest(workspace, "run")
    return Findings(workspace, run) if run else None


def _sheet(rows: pa.Table, findings: Findings | None) -> pa.Table:
    phrases = rows["normalised"].to_pylist()
    sentences = example_sentences(findings.corpus, phrases) if findings else [""] * len(rows)
    sheet = rows.drop_columns("normalised").add_column(2, "label", pa.repeat("", len(rows)))
    return sheet.append_column("example", pa.array(sentences, pa.string()))


def _change(workspace: Workspace, change: Callable[[pa.Table], pa.Table]) -> pa.Table:
    """Bring the codings, the catalogue and the report up to date. Returns the old codings."""
    from filelock import FileLock

    from mingci.api.report import write_report
    from mingci.store.catalogue import write_catalogue

    with FileLock(workspace.root / "review.lock"):
        old = read_codings(workspace)
        write_codings(workspace, change(old))
        write_catalogue(workspace)
        if _findings(workspace):
            write_report(workspace=workspace.root)
    return old


def _log_state(workspace: Workspace) -> None:
    codings = read_codings(workspace)
    logger.info("Corrections in force: %d", len(settled(codings)))
    if count := len(disputed(codings)):
        logger.warning(
            "Disagreements, which keep the model's verdict: %d. List them with "
            "--disagreements, and import your decisions with --coder %s.",
            count,
            FINAL,
        )
