"""Commands that answer at once, without Prefect or pandas."""

from typing import Annotated

from typer import Argument, Typer

import mingci
from mingci.cli import options

app = Typer()


@app.command("status")
def status(workspace: options.Workspace = None, format: options.Format = "table") -> None:
    """Show each stage of the latest run."""
    options.emit(mingci.status.arrow(workspace=workspace), format)


@app.command("sql")
def sql(
    query: Annotated[str, Argument(help="For example: select * from verdicts limit 5")],
    workspace: options.Workspace = None,
    format: options.Format = "table",
    output: options.Output = None,
) -> None:
    """Query the stages' tables with DuckDB."""
    options.emit(mingci.sql.arrow(query, workspace=workspace), format, output)
