"""What Prefect's UI shows of a finished run."""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from html import escape

import pyarrow as pa
import pyarrow.compute as pc
from prefect.artifacts import create_image_artifact, create_markdown_artifact, create_table_artifact

from mingci.errors import MingciError
from mingci.metaphor.findings import Findings
from mingci.metaphor.summary import summarise
from mingci.store.outputs import read_all
from mingci.store.records import RunRecord
from mingci.store.workspace import Workspace

_METRICS = ("model", "metrics", "cluster_quality", "concept_scores")
_MAX_ROWS = 200
_MAX_BARS = 20


def publish_artifacts(workspace: Workspace, run: RunRecord, previous: RunRecord | None) -> None:
    stages = [
        {"stage": name, "state": stage.state, "rows": stage.rows, "seconds": stage.seconds}
        for name, stage in run.stages.items()
    ]
    _table(run, "stages", pa.Table.from_pylist(stages))
    for stage in _METRICS:
        if stage in run.stages and run.stages[stage].rows:
            _table(run, stage, read_all(run.outputs(workspace, stage)))
    if run.outputs(workspace, "verdicts"):
        _publish_verdicts(workspace, run, previous)
    if outputs := run.outputs(workspace, "metrics"):
        rows = read_all(outputs).to_pylist()
        _plot(run, "F1 by experiment", {_experiment(row): row["f1"] for row in rows})
    if outputs := run.outputs(workspace, "concepts"):
        sizes = Counter(read_all(outputs, ["cluster"])["cluster"].drop_null().to_pylist())
        _plot(run, "Nouns in the largest clusters", dict(sizes.most_common(_MAX_BARS)))


def fenced(text: str) -> str:
    """Markdown that shows `text` as it is."""
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


def bar_chart(values: Mapping[str, float]) -> str:
    """An SVG image, as a `data:` URL."""
    left = 10 + 8 * max((len(str(name).encode("gb18030")) for name in values), default=0)
    scale = 400 / (max(values.values(), default=0) or 1)
    bars = "".join(
        f'<g transform="translate({left} {24 * row + 8})">'
        f'<text x="-6" y="14" text-anchor="end">{escape(str(name))}</text>'
        f'<rect width="{value * scale:.1f}" height="18" fill="#4878a8"/>'
        f'<text x="{value * scale + 6:.1f}" y="14">{round(value, 3):,}</text></g>'
        for row, (name, value) in enumerate(values.items())
    )
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + 470}" '
        f'height="{24 * len(values) + 12}" font-family="sans-serif" font-size="14">'
        f'<rect width="100%" height="100%" fill="white"/>{bars}</svg>'
    )
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"


def _publish_verdicts(workspace: Workspace, run: RunRecord, previous: RunRecord | None) -> None:
    findings = Findings(workspace, run)
    create_markdown_artifact(fenced(summarise(findings)), f"{run.flow}-summary")
    metaphors = new = _metaphors(findings)
    heads = Counter(metaphors["source_word"].to_pylist())
    _plot(run, "Metaphors by source word", dict(heads.most_common(_MAX_BARS)))
    if previous:
        # If the earlier verdicts have been deleted, all count as new.
        with suppress(MingciError):
            earlier = Findings(workspace, previous)
            earlier = findings if earlier.key == findings.key else earlier
            known = _metaphors(earlier)["normalised"].combine_chunks()
            new = metaphors.filter(pc.invert(pc.is_in(metaphors["normalised"], known)))
    new = new.sort_by([("score", "descending"), ("phrase", "ascending")])
    columns = new.select(["phrase", "source_word", "score", "is_certain", "occurrences"])
    _table(run, "new_metaphors", columns, f"{len(new):,} metaphors are new since the last run.")


def _experiment(row: Mapping[str, object]) -> str:
    name = "{classifier}, {features}, {source_words}".format_map(row)
    return f"{name}, corrected" if row["is_corrected"] else name


def _metaphors(findings: Findings) -> pa.Table:
    return findings.verdicts.filter(pc.field("label") == "metaphor")


def _table(run: RunRecord, name: str, table: pa.Table, description: str | None = None) -> None:
    key = f"{run.flow}-{name}".replace("_", "-")
    create_table_artifact(table.slice(0, _MAX_ROWS).to_pylist(), key, description)


def _plot(run: RunRecord, title: str, values: Mapping[str, float]) -> None:
    create_image_artifact(bar_chart(values), f"{run.flow}-plot", title)
