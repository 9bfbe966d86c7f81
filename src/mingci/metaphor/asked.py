"""Phrases as a user gives them, made ready to judge."""

from collections.abc import Sequence

import pyarrow as pa

from mingci.corpus.characters import normalise
from mingci.metaphor.parsing import find_source_words

ASKED = pa.schema(dict.fromkeys(["phrase", "source_word", "sentence", "written"], pa.string()))
"""All but `written` are normalised. `sentence` is empty where none was given."""

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\ufeff"))


def prepare_asked(table: pa.Table, *, user_words: Sequence[str] = ()) -> pa.Table:
    """From a table with `phrase`, and perhaps `source_word` and `sentence`; or from is-a edges."""
    if "phrase" not in table.column_names:
        others = {"source_word"}.intersection(table.column_names)
        table = table.drop_columns(others).rename_columns(
            {"child": "phrase", "parent": "source_word"}
        )
    written = _strings(table, "phrase")
    phrases, heads, sentences = (
        normalise(column)
        for column in (written, _strings(table, "source_word"), _strings(table, "sentence"))
    )
    if missing := [row for row, head in enumerate(heads) if not head]:
        found = find_source_words([phrases[row] for row in missing], user_words=user_words)
        for row, head in zip(missing, found, strict=True):
            heads[row] = head
    return pa.table([phrases, heads, sentences, written], schema=ASKED)


def _strings(table: pa.Table, name: str) -> list[str]:
    if name not in table.column_names:
        return [""] * len(table)
    cells = table[name].cast(pa.string()).fill_null("").to_pylist()
    return [cell.translate(_INVISIBLE).strip() for cell in cells]
