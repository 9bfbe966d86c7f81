"""The report of the last run."""

from pathlib import Path

from mingci.api.workspace import Folder, open_workspace
from mingci.atomic import replacing
from mingci.errors import MingciError
from mingci.metaphor.findings import Findings
from mingci.report.verdicts import verdicts_page
from mingci.store.protected import protected_files


def write_report(output: Path | str | None = None, *, workspace: Folder = None) -> Path:
    """Write the page with the corrections as they stand, by default to the workspace."""
    findings = Findings.of(open_workspace(workspace))
    path = Path(output or findings.workspace.report)
    if path.suffix.lower() not in (".html", ".htm"):
        raise MingciError(f"Cannot write {path}: end its name with .html.")
    with replacing(path, inputs=protected_files(findings.workspace) if output else []) as draft:
        draft.write_bytes(verdicts_page(findings))
    return path
