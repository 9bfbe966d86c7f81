"""The stage that makes the report of a run."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from mingci.metaphor.findings import Findings
from mingci.report.page import PAGE, template_files, write_page
from mingci.report.verdicts import methods_of, verdicts_page
from mingci.store.corrections import read_corrections
from mingci.tasks.stage import stage


@stage(PAGE)
def report(findings: Findings, shown: list[Any], folder: Path) -> pa.Table:
    return write_page(verdicts_page(findings), folder)


def shown_beside(findings: Findings) -> list[Any]:
    """What else the page depends on, for the stage's key."""
    return [read_corrections(findings.workspace), methods_of(findings.run), template_files()]
