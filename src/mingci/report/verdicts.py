"""The report of a run. Its script draws a page of rows at a time, from columns of JSON."""

import platform
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.arrays import Ints, rank_in_run
from mingci.metaphor.findings import Findings
from mingci.metaphor.labels import label_ids
from mingci.metaphor.occurrences import example_lines
from mingci.metaphor.rates import metaphor_rates
from mingci.metaphor.verdicts import INVALID, LABELS, METAPHOR
from mingci.report.page import render
from mingci.settings import settings_from
from mingci.store.corrections import read_corrections
from mingci.store.records import RunRecord

_PHRASES_WITH_LINES = 30_000
_LINES = 4
_LINE_WIDTH = 24
_GROUPS = 500
_DATA = b'<script type="application/json" id="data">'
_LIBRARIES = ("mingci", "rjieba", "opencc", "numpy", "scipy", "scikit-learn", "pyarrow")
# Those that shape the results. Others, such as `workers`, would only make the stage run again.
_SETTINGS = (
    "corpus method labels sources discover phrases attributes user_dictionary candidates backend "
    "backend_url with_local query_budget snippet_limit cluster_threshold low_frequency seed"
)


def methods_of(run: RunRecord) -> dict[str, dict[str, Any]]:
    """What a methods section needs."""
    given = settings_from(run.settings)
    values = {name: getattr(given, name) for name in _SETTINGS.split()}
    # Files go by their names alone, since a report is passed around and a workspace may move.
    settings = {
        name: value.name if isinstance(value, Path) else value
        for name, value in values.items()
        if value is not None
    }
    settings["corpus"] = ", ".join(path.name for path in given.corpus) or "the starter corpus"
    settings.setdefault("labels", "the starter labels (model-labelled)")
    versions = {name: metadata.version(name) for name in _LIBRARIES}
    return {
        "Settings": settings,
        "Versions": versions | {"Python": platform.python_version()},
        "Left out of the corpus": run.skipped,
    }


def verdicts_page(findings: Findings) -> bytes:
    order = pc.sort_indices(
        findings.verdicts, [("occurrences", "descending"), ("score", "descending")]
    )
    verdicts = findings.verdicts.take(order)
    labels = label_ids(verdicts["label"])
    heads = verdicts["normalised_source_word"].combine_chunks().dictionary_encode()
    # Each reads the whole corpus, mostly outside the interpreter's lock.
    with ThreadPoolExecutor(1) as thread:
        counting = thread.submit(metaphor_rates, findings.corpus, verdicts)
        lines = _lines(findings, verdicts, labels, heads.indices.to_numpy())
    rates = counting.result()
    corrected = read_corrections(findings.workspace)["normalised"].combine_chunks()
    is_corrected = pc.is_in(verdicts["normalised"], corrected).to_numpy()
    altered = np.flatnonzero(pc.not_equal(verdicts["phrase"], verdicts["normalised"]))
    data = {
        "labels": LABELS,
        "sourceWords": heads.dictionary,
        "phrase": verdicts["phrase"],
        "plain": dict(zip(altered.tolist(), verdicts["normalised"].take(altered), strict=True)),
        "sourceWord": heads.indices,
        "label": labels,
        "score": np.rint(1000 * verdicts["score"].to_numpy()).astype(int),
        "certainty": verdicts["is_certain"].to_numpy().astype(int) + is_corrected,
        "occurrences": verdicts["occurrences"],
        "cluster": findings.clusters().take(order).fill_null(-1),
        "lines": lines,
        "rates": _groupings(rates),
    }
    page = render(
        "verdicts.html",
        whole=rates[:1].to_pylist()[0],
        phrases=len(verdicts),
        metaphors=np.count_nonzero(labels == METAPHOR),
        corrected=np.count_nonzero(is_corrected),
        labels=LABELS,
        methods=methods_of(findings.run),
    )
    # Without a `<`, nothing in the data can end its script element. It is too large to pass
    # through the template, which would copy it several times.
    encoded = msgspec.json.encode(data, enc_hook=_plain).replace(b"<", rb"\u003c")
    return page.encode().replace(_DATA, _DATA + encoded)


def _lines(findings: Findings, verdicts: pa.Table, labels: Ints, heads: Ints) -> dict[str, Any]:
    """A large run has lines for each source word's commonest phrases, metaphors above all."""
    groups = heads * len(LABELS) + labels
    order = np.argsort(groups, kind="stable")
    ranks = np.empty(len(order), np.int64)
    ranks[order] = rank_in_run(groups[order])
    ranks = (ranks + 1) * np.select([labels == METAPHOR, labels == INVALID], [1, 16], 4)
    rows = np.sort(np.argsort(ranks, kind="stable")[:_PHRASES_WITH_LINES])
    phrases = verdicts["normalised"].take(rows).to_pylist()
    lines = example_lines(findings.corpus, phrases, limit=_LINES, width=_LINE_WIDTH)
    # An id that mingci made starts with the file's name.
    is_made = list(map(str.startswith, lines["document"].to_pylist(), lines["source"].to_pylist()))
    file = pc.if_else(pa.array(is_made, pa.bool_()), None, lines["source"])
    origin = (file, lines["document"], lines["title"])
    return {name: lines[name] for name in ("left", "match", "right")} | {
        "origin": pc.binary_join_element_wise(*origin, " · ", null_handling="skip"),
        "row": rows[lines["row"].to_numpy()],
    }


def _groupings(rates: pa.Table) -> list[dict[str, Any]]:
    """The largest groups of each grouping. Those that make a good table come first."""
    groupings = []
    for name in rates["by"].unique().to_pylist():
        groups = rates.filter(pc.field("by") == name).drop_columns("by")
        largest = np.sort(np.argsort(-groups["words"].to_numpy(), kind="stable")[:_GROUPS])
        groupings.append({"by": name, "size": len(groups), "groups": groups.take(largest)})
    return sorted(groupings, key=lambda each: not 1 < each["size"] <= _GROUPS)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.tolist()
    return value.as_py() if isinstance(value, pa.Scalar) else value.to_pylist()
