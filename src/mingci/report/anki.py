"""Measure-word cards, as a text file that Anki imports."""

from collections import defaultdict
from html import escape
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from mingci.corpus.characters import normalise
from mingci.metaphor.occurrences import example_sentences
from mingci.search.saved import SavedCorpus

_HEADER = "#separator:tab\n#html:true\n#tags:mingci\n"
_MEASURE_WORDS = 3
_KEYS = ["noun", "measure_word"]


def anki_cards(nouns: list[str], counts: pa.Table, pairs: pa.Table, corpus: SavedCorpus) -> str:
    """A card for each noun that has a measure word. Those that a dictionary lists come first."""
    plain = normalise(nouns)
    is_wanted = pc.field("noun").isin(pa.array(plain, pa.string()))
    best = defaultdict(list)
    ranked = counts.filter(is_wanted).sort_by(
        [("is_listed", "descending"), ("count", "descending")]
    )
    for row in ranked.to_pylist():
        best[row["noun"]].append(row)
    uses = pairs.filter(is_wanted).group_by([*_KEYS, "phrase"], use_threads=False)
    rarest_first = uses.aggregate([([], "count_all")]).sort_by("count_all").to_pylist()
    phrases = {(row["noun"], row["measure_word"]): row["phrase"] for row in rarest_first}
    shown = [row for rows in best.values() for row in rows[:_MEASURE_WORDS]]
    wanted = [phrases.get((row["noun"], row["measure_word"]), "") for row in shown]
    for row, sentence in zip(shown, example_sentences(corpus, wanted), strict=True):
        row["example"] = sentence
    cards = (
        f"一（　）{_field(noun)}\t{'<br>'.join(map(_answer, best[key][:_MEASURE_WORDS]))}\n"
        for noun, key in dict(zip(nouns, plain, strict=True)).items()
        if key in best
    )
    return _HEADER + "".join(cards)


def _answer(row: dict[str, Any]) -> str:
    return f"<b>{_field(row['measure_word'])}</b> {_field(row['example'])}".rstrip()


def _field(text: str) -> str:
    """With no markup, quote, tab or line break in it, a field needs no quoting."""
    return escape(" ".join(text.split()))
