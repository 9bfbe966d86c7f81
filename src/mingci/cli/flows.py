"""Commands that start the metaphor flows."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Context, Option, Typer, echo

import mingci
from mingci.cli import options

app = Typer()

File = Path | None


@app.command("run")
def run(
    context: Context,
    corpus: options.Corpus = None,
    labels: options.Labels = None,
    sources: Annotated[File, Option(metavar="FILE", help="The source words to mine.")] = None,
    discover: Annotated[
        int | None, Option(metavar="N", help="Also mine the N likeliest other source words.")
    ] = None,
    phrases: Annotated[File, Option(metavar="FILE", help="Judge these phrases.")] = None,
    candidates: Annotated[
        Literal["corpus", "backend", "none"] | None,
        Option(help="Where phrases are mined. [default: corpus]"),
    ] = None,
    attributes: Annotated[File, Option(metavar="FILE", help="Source words' attributes.")] = None,
    method: options.Method = None,
    cluster_threshold: Annotated[
        float | None,
        Option("--cluster-threshold", "--lambda", help="The paper's λ. [default: 0.25]"),
    ] = None,
    user_dictionary: options.UserDictionary = None,
    backend: options.Backend = None,
    backend_url: options.BackendUrl = None,
    with_local: Annotated[
        bool | None, Option(help="Search the corpus beside a remote backend.")
    ] = None,
    query_budget: Annotated[
        int | None, Option(metavar="N", help="The most remote queries to send.")
    ] = None,
    reuse_model: Annotated[
        bool | None, Option(help="Keep the last model, and judge only what has new evidence.")
    ] = None,
    from_stage: options.FromStage = None,
    workers: options.Workers = None,
    seed: options.Seed = None,
    workspace: options.Workspace = None,
) -> None:
    """Mine a corpus for noun phrases, and tell the metaphors from the rest."""
    record = mingci.run(**options.given(context))
    # Imported late, since Prefect's server should be the first to start loading.
    from mingci.api.workspace import open_workspace
    from mingci.metaphor.findings import Findings
    from mingci.metaphor.summary import summarise

    print(summarise(Findings(open_workspace(record.settings["workspace"]), record)))


@app.command("evaluate")
def evaluate(
    context: Context,
    labels: options.Labels = None,
    corpus: options.Corpus = None,
    folds: Annotated[int | None, Option(metavar="N", help="[default: 10]")] = None,
    backend: options.Backend = None,
    backend_url: options.BackendUrl = None,
    from_stage: options.FromStage = None,
    workers: options.Workers = None,
    seed: options.Seed = None,
    format: options.Format = "table",
    workspace: options.Workspace = None,
) -> None:
    """Repeat the paper's experiments by cross-validation, with the full method beside them."""
    root = mingci.evaluate(**options.given(context)).settings["workspace"]
    options.emit(mingci.sql.arrow("from metrics", workspace=root), format)
    echo(f"Curves, cluster purity and the worst errors: {root}/evaluation.html", err=True)


@app.command("index")
def index(
    context: Context,
    corpus: options.Corpus = None,
    user_dictionary: options.UserDictionary = None,
    backend: options.Backend = None,
    backend_url: options.BackendUrl = None,
    workers: options.Workers = None,
    workspace: options.Workspace = None,
) -> None:
    """Index a corpus for `search`, and into OpenSearch if that is the backend."""
    stages = mingci.index(**options.given(context)).stages
    print(f"Indexed {stages['sentences'].rows - stages['repeats'].rows:,} distinct sentences.")
