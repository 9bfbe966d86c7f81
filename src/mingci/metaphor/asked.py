"""Phrases as a user gives them, made ready to judge."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from mingci.corpus.characters import normalise
from mingci.metaphor.parsing import find_source_words

ASKED = pa.schema(dict.fromkeys(["phrase", "source_word", "sentence", "written"], pa.string()))
"""All but `written` are normalised. `sentence` is empty where none was given."""

_INVISIBLE = "[\u200b\ufeff]"


def has_edges(table: pa.Table) -> bool:
    return {"child", "parent"} <= set(table.column_names)


def as_phrases(table: pa.Table) -> pa.Table:
    """Is-a edges ask about the child, with the parent as its source word."""
    if not has_edges(table):
        return table
    columns = {"phrase": table["child"], "source_word": table["parent"]}
    return pa.table(columns | {"sentence": pa.array(_strings(table, "sentence"), pa.string())})


def prepare_asked(
    table: pa.Table, *, user_words: Sequence[str] = (), known: pa.Table | None = None
) -> pa.Table:
    """From a table with `phrase`, and perhaps `source_word` and `sentence`.

    A phrase with no source word takes the one that it has in `known`, or else its head noun.
    """
    written = _strings(table, "phrase")
    phrases, heads, sentences = (
        normalise(column)
        for column in (written, _strings(table, "source_word"), _strings(table, "sentence"))
    )
    if known is not None and not all(heads):
        rows = pc.index_in(pa.array(phrases, pa.string()), known["phrase"].combine_chunks())
        theirs = known["source_word"].take(rows).to_pylist()
        heads = [own or other or "" for own, other in zip(heads, theirs, strict=True)]
    if missing := [row for row, head in enumerate(heads) if not head]:
        found = find_source_words([phrases[row] for row in missing], user_words=user_words)
        for row, head in zip(missing, found, strict=True):
            heads[row] = head
    return pa.table([phrases, heads, sentences, written], schema=ASKED)


def _strings(table: pa.Table, name: str) -> list[str]:
    if name not in table.column_names:
        return [""] * len(table)
    cells = pc.replace_substring_regex(table[name].cast(pa.string()).fill_null(""), _INVISIBLE, "")
    return [cell.strip() for cell in cells.to_pylist()]
