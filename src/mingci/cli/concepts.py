"""The command that starts the concepts flow."""

import logging
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option, Typer

import mingci
from mingci.cli import options

if TYPE_CHECKING:
    import pyarrow as pa

    from mingci.settings import Settings

app = Typer()
logger = logging.getLogger(__name__)


@app.command("concepts")
def concepts(
    context: Context,
    corpus: options.Corpus = None,
    nouns: Annotated[
        Path | None,
        Option(metavar="FILE", help="Nouns, with classes if known. [default: the commonest]"),
    ] = None,
    clusters: Annotated[
        int | None, Option(metavar="K", help="How many concepts. [default: √(nouns / 2)]")
    ] = None,
    method: options.Method = None,
    measure_dictionary: Annotated[
        Path | None, Option(metavar="FILE", help="Your own noun and measure_word pairs.")
    ] = None,
    user_dictionary: options.UserDictionary = None,
    output: options.Output = None,
    format: options.Format = "table",
    from_stage: options.FromStage = None,
    workers: options.Workers = None,
    seed: options.Seed = None,
    workspace: options.Workspace = None,
) -> None:
    """Group nouns into concepts by their measure words."""
    from mingci.settings import load_settings

    given = options.given(context)
    settings = load_settings(**given)
    if output:
        _check_output(output, settings)
    mingci.find_concepts(**given)
    rows = mingci.noun_concepts.arrow(workspace=workspace)
    if output or format != "table":
        options.emit(rows, format, output, workspace)
    if format == "table":
        leaves = "SELECT node AS cluster, size AS nouns, name FROM concept_tree WHERE node < "
        leaves += "(SELECT count(DISTINCT cluster) FROM concepts) ORDER BY node"
        options.emit(mingci.sql.arrow(leaves, workspace=workspace), format)
    _summarise(rows, settings.workspace)


def _check_output(output: Path, settings: "Settings") -> None:
    """Refuse it now, and not after the work."""
    from mingci.corpus.files import find_files
    from mingci.tables.writing import check_table_path

    files = find_files(settings.corpus, exclude=settings.workspace)[0] if settings.corpus else []
    lists = (settings.nouns, settings.measure_dictionary, settings.user_dictionary)
    check_table_path(output, inputs=[*filter(None, lists), *(file.path for file in files)])


def _summarise(rows: "pa.Table", workspace: Path) -> None:
    evidence = Counter(rows["evidence"].to_pylist())
    logger.info(
        "%d nouns: %d with pairs in the corpus, %d placed without any, %d unassigned.",
        len(rows),
        evidence["attested"],
        evidence["listed"] + evidence["inferred"],
        evidence["none"],
    )
    for scores in mingci.sql.arrow("FROM concept_scores", workspace=workspace).to_pylist():
        logger.info(", ".join(f"{name} {value:.3f}" for name, value in scores.items()))
    logger.info("Report: %s", workspace / "concepts.html")
