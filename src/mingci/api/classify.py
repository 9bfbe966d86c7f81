"""Verdicts for the user's own phrases and is-a edges."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from mingci.api.frames import Tabular
from mingci.api.workspace import Folder, open_workspace
from mingci.errors import MingciError
from mingci.metaphor.asked import has_edges
from mingci.metaphor.classifier import Classifier
from mingci.metaphor.verdicts import written_source_words

if TYPE_CHECKING:
    import pandas as pd

_KEEP_BELOW, _DROP_FROM = 0.15, 0.7


@Tabular
def classify(
    phrases: "str | Iterable[str] | pd.DataFrame | pa.Table | Path", *, workspace: Folder = None
) -> pa.Table:
    """A verdict for each phrase, in order.

    A table, or the Path of one, has `phrase` or else `child` and `parent`, and may have
    `source_word` and `sentence`. Its other columns are kept. Edges also get a `decision`.
    """
    classifier, table = Classifier.of(open_workspace(workspace)), _as_table(phrases)
    asked = classifier.prepare(table)
    judged = classifier.judge(asked)

    added = {
        "phrase": asked["written"],
        "source_word": pa.array(written_source_words(asked), pa.string()),
    }
    added |= dict(zip(judged.column_names, judged.columns, strict=True))
    if has_edges(table):
        added["decision"] = _decisions(asked, judged, table["parent"])
    for name, column in added.items():
        if name not in table.column_names:
            table = table.append_column(name, column)
        elif name == "source_word":
            table = table.set_column(table.column_names.index(name), name, column)
        elif name != "phrase":
            table = _set_aside(table, name).append_column(name, column)
    return table


def _as_table(phrases: "str | Iterable[str] | pd.DataFrame | pa.Table | Path") -> pa.Table:
    if isinstance(phrases, Path):
        from mingci.tables.inputs import read_phrases

        return read_phrases(phrases)
    try:
        if isinstance(phrases, Mapping):
            phrases = pa.table(dict(phrases))
        elif not hasattr(phrases, "columns"):
            texts = [phrases] if isinstance(phrases, str) else list(phrases)
            phrases = pa.table({"phrase": pa.array(texts, pa.string(), from_pandas=True)})
        elif not isinstance(phrases, pa.Table):
            phrases = pa.Table.from_pandas(phrases, preserve_index=False).replace_schema_metadata()
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise MingciError(
            f"Phrases must be text, and each column of one type: {error.args[-1]}"
        ) from None
    if "phrase" not in phrases.column_names and not has_edges(phrases):
        raise MingciError("The table needs a column `phrase`, or both `child` and `parent`.")
    return phrases


def _set_aside(table: pa.Table, name: str) -> pa.Table:
    """The user's own `label` column becomes `input_label`."""
    free = f"input_{name}"
    while free in table.column_names:
        free = f"input_{free}"
    return table.rename_columns({name: free})


def _decisions(asked: pa.Table, judged: pa.Table, parents: pa.ChunkedArray) -> pa.ChunkedArray:
    """Only a literal phrase keeps its edge. A child that lacks its parent is not ours to judge."""
    columns = (*asked.select(["phrase", "source_word"]).columns, parents)
    is_judged = [
        bool(given) and child != parent and child.endswith(parent)
        for child, parent, given in zip(*(each.to_pylist() for each in columns), strict=True)
    ]
    is_literal, score = pc.equal(judged["label"], "literal"), judged["score"]
    keeps = pc.and_(is_literal, pc.less(score, _KEEP_BELOW))
    is_name = pc.equal(judged["label"], "name")
    is_clear = pc.or_(pc.or_(judged["is_certain"], is_name), pc.greater_equal(score, _DROP_FROM))
    drops = pc.and_not(is_clear, is_literal)
    decision = pc.if_else(keeps, "keep", pc.if_else(drops, "drop", "review"))
    return pc.if_else(pa.array(is_judged, pa.bool_()), decision, "review")
