"""Commands for running unattended."""

from pathlib import Path
from typing import Annotated

from typer import Context, Option, Typer

import mingci
from mingci.cli import options

app = Typer()


@app.command("serve")
def serve(
    context: Context,
    corpus: options.Corpus = None,
    labels: options.Labels = None,
    port: Annotated[int, Option(min=0, max=65535, help="Of the UI, on 127.0.0.1.")] = 4200,
    schedules: Annotated[
        Path | None, Option(metavar="FILE", help="A prefect.yaml. [default: mingci's own]")
    ] = None,
    workers: options.Workers = None,
    workspace: options.Workspace = None,
) -> None:
    """Run the flows on their schedules, and show them in Prefect's UI."""
    mingci.serve(**options.given(context))


@app.command("prune")
def prune(
    keep: Annotated[int, Option(metavar="N", help="Complete runs to keep of each flow.")] = 1,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would go.")] = False,
    workspace: options.Workspace = None,
) -> None:
    """Remove the cache that no kept run uses. Labels and corrections stay."""
    pruned = mingci.prune(keep=keep, is_dry_run=dry_run, workspace=workspace)
    print(
        f"{'Would remove' if dry_run else 'Removed'} {pruned.size / 1e6:,.1f} MB: "
        f"{pruned.folders:,} cached shards and the records of {pruned.runs:,} runs."
    )
