"""Commands that answer at once, without Prefect or pandas."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import mingci
from mingci.cli import options

app = Typer()


@app.command("classify")
def classify(
    phrases: Annotated[list[str] | None, Argument(metavar="[PHRASE]...")] = None,
    input: Annotated[
        Path | None, Option(metavar="FILE", help="A table of phrases or edges; - for stdin.")
    ] = None,
    output: options.Output = None,
    format: options.Format = "table",
    workspace: options.Workspace = None,
) -> None:
    """Give each phrase a verdict: by the last run's model, or else by the starter model."""
    if bool(phrases) == bool(input):
        raise mingci.MingciError("Give either phrases or --input FILE, as in: classify 知识海洋")
    if output:
        from mingci.tables.writing import check_table_path

        check_table_path(output, inputs=[input] if input else [])
    verdicts = mingci.classify.arrow(input or phrases or [], workspace=workspace)
    options.emit(verdicts, format, output, workspace)


@app.command("search")
def search(
    query: Annotated[str, Argument(help="* is a gap of up to 6 characters.")],
    count: Annotated[bool, Option("--count", help="Print the number of matches.")] = False,
    limit: Annotated[int, Option(min=1, help="The most lines to show.")] = 20,
    backend: options.Backend = None,
    backend_url: options.BackendUrl = None,
    output: options.Output = None,
    format: options.Format = "table",
    workspace: options.Workspace = None,
) -> None:
    """Show concordance lines from the corpus."""
    where = {"workspace": workspace, "backend": backend, "backend_url": backend_url}
    if count:
        print(mingci.count(query, **where))
    else:
        options.emit(
            mingci.concordance.arrow(query, limit=limit, **where), format, output, workspace
        )


@app.command("sources")
def sources(
    limit: Annotated[int, Option(min=1, help="The most nouns to show.")] = 200,
    output: options.Output = None,
    format: options.Format = "table",
    workspace: options.Workspace = None,
) -> None:
    """Rank head nouns by how likely they are to serve as source words."""
    options.emit(mingci.sources.arrow(limit=limit, workspace=workspace), format, output, workspace)


@app.command("measure")
def measure(
    word: Annotated[str, Argument(help="A noun or a measure word, such as 鱼 or 条.")],
    limit: Annotated[int, Option(help="The most pairs to show.")] = 20,
    examples: Annotated[int, Option(help="Sentences to show for each pair.")] = 1,
    output: options.Output = None,
    format: options.Format = "table",
    workspace: options.Workspace = None,
) -> None:
    """Show a noun's measure words, or a measure word's nouns."""
    rows = mingci.measure.arrow(word, limit=limit, examples=examples, workspace=workspace)
    options.emit(rows, format, output, workspace)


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
    options.emit(mingci.sql.arrow(query, workspace=workspace), format, output, workspace)
