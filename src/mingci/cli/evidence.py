"""Commands that show evidence and take corrections. They too need neither Prefect nor pandas."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, Typer

import mingci
from mingci.cli import options

if TYPE_CHECKING:
    from mingci.metaphor.explanation import Explanation

app = Typer()
logger = logging.getLogger(__name__)

File = Path | None


@app.command("explain")
def explain(
    phrase: str,
    source_word: Annotated[str, Option(metavar="WORD", help="[default: the head noun]")] = "",
    sentence: Annotated[str, Option(metavar="TEXT", help="Judge it in this sentence.")] = "",
    limit: Annotated[int, Option(min=1, help="The most rows of each kind.")] = 8,
    format: options.Format = "table",
    workspace: options.Workspace = None,
) -> None:
    """Show the evidence behind a phrase's verdict."""
    import pyarrow as pa

    found = mingci.explain(
        phrase, source_word=source_word, sentence=sentence, limit=limit, workspace=workspace
    )
    if format == "table":
        _print_explanation(found)
    else:
        options.emit(pa.Table.from_pylist([vars(found)]), format)


@app.command("annotate")
def annotate(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Files or folders.")],
    every_label: Annotated[bool, Option("--all", help="Keep the phrases of every label.")] = False,
    sources: Annotated[File, Option(metavar="FILE", help="The source words to look for.")] = None,
    user_dictionary: options.UserDictionary = None,
    output: Annotated[
        File, Option(metavar="FILE", help="Write .html, .jsonl, .csv, .tsv, .xlsx or .parquet.")
    ] = None,
    format: Annotated[
        Literal["jsonl", "table", "csv", "html"], Option("--format", help="How to print.")
    ] = "jsonl",
    workspace: options.Workspace = None,
) -> None:
    """Find each metaphor in running text, with its offsets. It needs no earlier run."""
    from mingci.atomic import check_output, replacing
    from mingci.corpus.files import find_files
    from mingci.tables.writing import check_table_path

    given = {"sources": sources, "user_dictionary": user_dictionary, "workspace": workspace}
    is_page = output.suffix.lower() in (".html", ".htm") if output else format == "html"
    if output:
        inputs = [
            *(f.path for f in find_files(files)[0]),
            *filter(None, (sources, user_dictionary)),
        ]
        (check_output if is_page else check_table_path)(output, inputs=inputs)
    if not is_page:
        rows = mingci.annotate.arrow(files, with_all_labels=every_label, **given)
        options.emit(rows, "jsonl" if format == "html" else format, output, workspace)
        return
    page = mingci.highlight(files, with_all_labels=every_label, **given).encode()
    if output:
        with replacing(output) as draft:
            draft.write_bytes(page)
    else:
        sys.stdout.buffer.write(page)


@app.command("report")
def report(
    output: Annotated[
        File, Option(metavar="FILE", help="[default: report.html in the workspace]")
    ] = None,
    workspace: options.Workspace = None,
) -> None:
    """Write the last run's report, one offline HTML file, and print its path."""
    print(mingci.write_report(output, workspace=workspace))


@app.command("export")
def export(
    kind: Annotated[
        Literal["verdicts", "lines", "rates", "label-studio", "anki"], Argument()
    ] = "verdicts",
    label: Annotated[str | None, Option(help="Only the phrases with this label.")] = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Rates by file, folder or a metadata column.")
    ] = None,
    output: options.Output = None,
    format: options.Format = "table",
    workspace: options.Workspace = None,
) -> None:
    """Export verdicts, concordance lines, rates, Label Studio tasks or Anki cards."""
    if output:
        mingci.export(output, kind, label=label, by=by, workspace=workspace)
    else:
        options.emit(mingci.results.arrow(kind, label=label, by=by, workspace=workspace), format)


@app.command("review")
def review(
    input: Annotated[
        File, Option("--input", "--import", metavar="FILE", help="Take a filled sheet back.")
    ] = None,
    coder: Annotated[
        str | None,
        Option(metavar="NAME", help="Who filled it; `final` settles. [default: the file's name]"),
    ] = None,
    agreement: Annotated[bool, Option("--agreement", help="Show Cohen's kappa.")] = False,
    disagreements: Annotated[
        bool, Option("--disagreements", help="List what coders labelled differently.")
    ] = False,
    forget: Annotated[str | None, Option(metavar="CODER", help="Withdraw their labels.")] = None,
    limit: Annotated[int, Option(min=1, help="How many verdicts to review.")] = 100,
    output: options.Output = None,
    format: options.Format = "table",
    workspace: options.Workspace = None,
) -> None:
    """Export the least certain verdicts to a sheet, and take its labels back as corrections."""
    if sum(map(bool, (input, agreement, disagreements, forget))) > 1 or (coder and not input):
        raise mingci.MingciError(
            "Give one of --input (with any --coder), --agreement, --disagreements and --forget."
        )
    if output and output.exists():
        raise mingci.MingciError(f"{output} exists, and may hold labels. Choose another name.")
    if input:
        mingci.import_review(input, coder=coder, workspace=workspace)
    elif forget:
        mingci.forget_coder(forget, workspace=workspace)
    if input or forget or agreement:
        if len(rows := mingci.agreement.arrow(workspace=workspace)) or agreement or output:
            options.emit(rows, format, output, workspace)
    elif disagreements:
        options.emit(mingci.disagreements.arrow(workspace=workspace), format, output, workspace)
    else:
        options.emit(
            mingci.review.arrow(limit=limit, workspace=workspace), format, output, workspace
        )
        logger.info("Fill in the column `label` of a sheet, and take it back with --input FILE.")


def _print_explanation(found: "Explanation") -> None:
    import pyarrow as pa

    facts = ("phrase", "source_word", "label", "score", "is_certain", "is_corrected")
    options.emit(pa.Table.from_pylist([{name: getattr(found, name) for name in facts}]), "table")
    sections = {"What drove the score": found.steps, "Nearest labelled phrases": found.precedents}
    if found.hits is None:
        logger.info("After `mingci run`, this shows the corpus's evidence too.")
    else:
        shown = ("left", "match", "right", "document")
        lines = [{name: line[name] for name in shown} for line in found.concordance]
        sections[
            f"Concordance, {len(lines)} of {found.hits:,}" if found.hits else "Concordance"
        ] = lines
        sections |= {"Cluster neighbours": found.neighbours, "Attribute hits": found.attributes}
    for title, rows in sections.items():
        print(f"\n{title}" if rows else f"\n{title}: none")
        if rows:
            options.emit(pa.Table.from_pylist(rows), "table")
