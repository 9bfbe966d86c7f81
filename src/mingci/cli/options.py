"""Options that several commands share. Left out, each falls back on its setting."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Context, Option

if TYPE_CHECKING:
    import pyarrow as pa

Workspace = Annotated[
    Path | None, Option(metavar="DIR", help="Where results are kept. [default: data/workspace]")
]
Format = Annotated[Literal["table", "jsonl", "csv"], Option("--format", help="How to print rows.")]
Output = Annotated[
    Path | None, Option(metavar="FILE", help="Write a .csv, .tsv, .xlsx, .jsonl or .parquet file.")
]
Corpus = Annotated[
    list[Path] | None,
    Option(metavar="PATH", help="A file or folder; repeatable. [default: the starter corpus]"),
]
Method = Annotated[
    Literal["full", "paper"] | None, Option(help="Ours, or as published. [default: full]")
]
UserDictionary = Annotated[
    Path | None, Option(metavar="FILE", help="Words that the segmenter must keep whole.")
]
Labels = Annotated[
    Path | None, Option(metavar="FILE", help="Train on these alone. [default: the starter labels]")
]
Backend = Annotated[
    str | None, Option(metavar="NAME", help="local, opensearch, searxng or a plug-in.")
]
BackendUrl = Annotated[str | None, Option(metavar="URL", help="The remote backend's address.")]
FromStage = Annotated[
    str | None, Option("--from", metavar="STAGE", help="Compute this stage and what follows anew.")
]
Workers = Annotated[int | None, Option(metavar="N", help="Processes. [default: the cores, to 8]")]
Seed = Annotated[int | None, Option(metavar="N", help="Seeds all random choices. [default: 0]")]


def emit(
    table: "pa.Table", format: Format, output: Path | None = None, workspace: Path | None = None
) -> None:
    """Carry out --format and --output. The output may be nothing that the workspace relies on."""
    from mingci.api.workspace import open_workspace
    from mingci.store.protected import protected_files
    from mingci.tables.writing import print_table, write_table

    if output:
        inputs = protected_files(open_workspace(workspace)) if output.exists() else []
        write_table(table, output, inputs=inputs)
    else:
        print_table(table, format)


def given(context: Context) -> dict[str, Any]:
    """A command's options as settings. A repeatable one that was not used is left unset."""
    values = context.params.items()
    return {
        name: value for name, value in values if value != () and name not in ("format", "output")
    }
