"""The evidence behind one phrase's verdict."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.metaphor.classifier import Classifier
from mingci.metaphor.encoding import Encoded
from mingci.metaphor.features import Evidence
from mingci.metaphor.full import FullModel
from mingci.metaphor.models import Model
from mingci.metaphor.occurrences import example_lines
from mingci.metaphor.parsing import PARTS, parse
from mingci.metaphor.phrases import rows_of
from mingci.metaphor.verdicts import METAPHOR, apply_corrections, written_source_words
from mingci.search.choice import Search
from mingci.search.saved import SavedCorpus
from mingci.settings import settings_from
from mingci.store.corrections import read_corrections
from mingci.store.records import RunRecord
from mingci.store.workspace import Workspace

Rows = list[dict[str, Any]]
_Found = tuple[Evidence, pa.Table]
"""The evidence on all phrases of one source word, and their attribute hits."""


@dataclass
class Explanation:
    phrase: str
    source_word: str
    label: str
    score: float
    is_certain: bool
    is_corrected: bool
    steps: Rows
    """The score as each kind of evidence is added to those before it."""
    precedents: Rows = field(default_factory=list)
    """The labelled phrases of the same source word whose modifiers are likest."""
    hits: int | None = None
    """The distinct sentences that hold the phrase. None before a run."""
    concordance: Rows = field(default_factory=list)
    neighbours: Rows = field(default_factory=list)
    """The commonest other members of its cluster."""
    attributes: Rows = field(default_factory=list)


def explain_phrase(classifier: Classifier, asked: pa.Table, *, limit: int) -> Explanation:
    """For one row of ASKED. The verdict is that of `classify`; each list has up to `limit` rows."""
    model, corrections = classifier.model(), read_corrections(classifier.workspace)
    workspace, run = classifier.workspace, classifier.run
    among, attribute_hits = None, None
    own = Evidence(parse(asked["phrase"].to_pylist(), asked["source_word"].to_pylist()))
    if run and (found := _saved(workspace, run, asked) or _gathered(classifier, asked, model)):
        among, attribute_hits = found
        row = rows_of(asked, among.table).to_numpy()
        own = among.take(row)
        attribute_hits = attribute_hits.filter(pc.field("phrase_id") == int(row[0]))
    own = own.in_sentences(asked["sentence"], user_words=classifier.user_words)

    judged = model.judge(own, among=among)
    [verdict] = apply_corrections(judged, asked["phrase"], corrections).to_pylist()
    is_corrected = pc.is_in(asked["phrase"], corrections["normalised"].combine_chunks())[0].as_py()
    scores = _scores(model, own, judged)
    if is_corrected:
        scores["your correction"] = verdict["score"]
    elif run and run.settings.get("reuse_model"):
        [kept] = classifier.judge(asked).to_pylist()
        if kept != verdict:
            verdict, scores["kept from an earlier run"] = kept, kept["score"]
    changes = [None, *np.diff(list(scores.values())).round(3).tolist()]
    explanation = Explanation(
        phrase=asked["written"][0].as_py(),
        source_word=written_source_words(asked)[0],
        **verdict,
        is_corrected=is_corrected,
        steps=[
            {"evidence": name, "score": score, "change": change}
            for (name, score), change in zip(scores.items(), changes, strict=True)
        ],
    )
    if isinstance(model, FullModel) and own.is_phrase[0]:
        explanation.precedents = [
            {"phrase": phrase, "label": label, "likeness": round(likeness, 3)}
            for phrase, label, likeness in model.precedents.nearest(Encoded.of(own.table), limit)
        ]
    if run:
        explanation.hits = own.table["hits"][0].as_py() if own.is_searched else 0
        explanation.concordance = _concordance(workspace, run, asked["phrase"][0].as_py(), limit)
    if among and attribute_hits is not None:
        explanation.neighbours = _neighbours(model, own, among, corrections, limit)
        attribute_hits = attribute_hits.sort_by([("gap_hits", "descending")])[:limit]
        explanation.attributes = attribute_hits.drop_columns("phrase_id").to_pylist()
    return explanation


def _saved(workspace: Workspace, run: RunRecord, asked: pa.Table) -> _Found | None:
    """What the run stored, if it covered the phrase."""
    stages = ("phrases", "features", "contexts", "attribute_hits")
    shards = (run.outputs(workspace, stage) for stage in stages)
    head = asked["source_word"][0]
    for phrases, *others in zip(*shards, strict=True):
        # Phrases are sorted by source word.
        rows = np.flatnonzero(pc.equal(phrases.read(["source_word"])["source_word"], head))
        if len(rows) and not rows_of(asked, table := phrases.read().take(rows)).null_count:
            from mingci.metaphor.contexts import Contexts

            features, contexts, hits = (_within(each.read(), rows[0], rows[-1]) for each in others)
            return Evidence.of(table, features, Contexts.from_table(contexts, len(table))), hits
    return None


def _gathered(classifier: Classifier, asked: pa.Table, model: Model) -> _Found | None:
    gatherer = classifier.gatherer()
    assert gatherer
    if isinstance(model, FullModel) and not gatherer.is_found(asked["phrase"].to_pylist())[0]:
        return None
    gathered = next(each for each in gatherer.gather(asked) if len(each.evidence))
    return gathered.evidence, gathered.attribute_hits


def _within(table: pa.Table, first: int, last: int) -> pa.Table:
    """The rows of a range of phrases, which are numbered anew from 0."""
    ids = table["phrase_id"].to_numpy()
    rows = np.flatnonzero((ids >= first) & (ids <= last))
    return table.take(rows).set_column(0, "phrase_id", pa.array(ids[rows] - first))


def _scores(model: Model, own: Evidence, judged: pa.Table) -> dict[str, float]:
    [verdict] = judged.to_pylist()
    if not own.is_phrase[0]:
        return {"not a modifier and a source word": verdict["score"]}
    if not isinstance(model, FullModel):
        scores = {"contexts, attributes and clusters": verdict["score"]}
        if model.judge(own)["label"] != judged["label"]:
            scores["outvoted in its cluster"] = verdict["score"]
        return scores
    parts = own.table.select(PARTS.names)
    opinions = {
        "its words": model.word_opinion(parts),
        "labelled phrases": model.phrase_opinion(Evidence(parts)),
    }
    if model.has_context and own.contexts and own.contexts.snippet_counts[0]:
        opinions["its sentences"] = model.phrase_opinion(own)
    scores = {name: round(float(np.exp(each[0, METAPHOR])), 3) for name, each in opinions.items()}
    is_found = own.is_searched and own.table["hits"][0].as_py()
    last = "cluster and attributes" if is_found and model.judge_of_corpus else [*scores][-1]
    return scores | {last: verdict["score"]}


def _neighbours(
    model: Model, own: Evidence, among: Evidence, corrections: pa.Table, limit: int
) -> Rows:
    [phrase], table = own.table.to_pylist(), among.table
    is_mate = pc.and_(table["is_member"], pc.not_equal(table["phrase"], phrase["phrase"]))
    is_mate = pc.and_(is_mate, pc.equal(table["cluster"], own.table["cluster"][0]))
    rows = np.flatnonzero(is_mate.fill_null(False))
    if not len(rows):
        return []
    mates = among.take(rows[np.argsort(-table["hits"].to_numpy()[rows], kind="stable")[:limit]])
    judged = apply_corrections(model.judge(mates, among=among), mates.table["phrase"], corrections)
    is_phrase = pa.array(mates.is_phrase)
    columns = {
        "phrase": mates.table["written"],
        "label": pc.if_else(is_phrase, judged["label"], "the source word"),
        "score": pc.if_else(is_phrase, judged["score"], None),
        "hits": mates.table["hits"],
    }
    neighbours: Rows = pa.table(columns).to_pylist()
    return neighbours


def _concordance(workspace: Workspace, run: RunRecord, phrase: str, limit: int) -> Rows:
    corpus, settings = SavedCorpus.of_run(workspace, run), settings_from(run.settings)
    lines = example_lines(corpus, [phrase], limit=limit, width=20).drop_columns("row")
    rows: Rows = lines.to_pylist()
    if (remote := Search.of(settings, workspace, corpus).remote) and len(rows) < limit:
        # The run's own limit, so that its cached answer serves.
        [found] = remote.open().snippets([phrase], limit=settings.snippet_limit)
        for text in found[: limit - len(rows)]:
            cells = (*text.partition(phrase), remote.connection.name, None, None)
            rows.append(dict(zip(lines.column_names, cells, strict=True)))
    return rows
