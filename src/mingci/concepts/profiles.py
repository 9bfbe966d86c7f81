"""A noun's measure words, or a measure word's nouns, with the evidence for each pair."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.concepts.counts import count_pairs, with_compounds
from mingci.concepts.dictionary import Dictionary
from mingci.concepts.meanings import meaning_vectors
from mingci.lexicon import unit
from mingci.search.local import LocalBackend

PROFILE = pa.schema(
    [
        ("measure_word", pa.string()),
        ("noun", pa.string()),
        ("count", pa.int64()),
        ("log_dice", pa.float64()),
        ("is_listed", pa.bool_()),
        ("similar_nouns", pa.string()),
        ("example", pa.string()),
    ]
)

_SIMILAR_NOUNS = 3
_NOUNS_COMPARED = 400
_SENTENCES_COMPARED = 30
_BEST_LENGTH = 22


def profile(
    word: str,
    pairs: pa.Table,
    corpus: LocalBackend,
    dictionary: Dictionary,
    *,
    limit: int,
    examples: int,
) -> pa.Table:
    """The commonest pairs of a normalised word, up to `limit` in each of its two roles.

    A pair has a row for each of its examples.
    """
    pairs = with_compounds(pairs, [word])
    counts = count_pairs(pairs, dictionary)
    own_pairs = pairs.filter((pc.field("noun") == word) | (pc.field("measure_word") == word))
    roles = [_commonest(counts, role, word) for role in ("noun", "measure_word")]
    roles.sort(key=lambda table: -sum(table["count"].to_pylist()))
    chosen = {(r["measure_word"], r["noun"]): r for t in roles for r in t[:limit].to_pylist()}
    rows = []
    for (measure_word, noun), row in chosen.items():
        fellows = _commonest(counts, "measure_word", measure_word)
        if count := row["count"]:
            both = pa.concat_tables([fellows, counts.filter(pc.field("noun") == noun)])
            row["log_dice"] = 14 + np.log2(2 * count / pc.sum(both["count"]).as_py())
        row["similar_nouns"] = " ".join(_most_similar(noun, fellows))
        is_pair = (pc.field("noun") == noun) & (pc.field("measure_word") == measure_word)
        sentences = _examples(own_pairs.filter(is_pair), corpus)[:examples]
        rows += [row | {"example": sentence} for sentence in sentences or [""]]
    return pa.Table.from_pylist(rows, PROFILE)


def _commonest(counts: pa.Table, role: str, word: str) -> pa.Table:
    return counts.filter(pc.field(role) == word).sort_by([("count", "descending")])


def _most_similar(noun: str, fellows: pa.Table) -> list[str]:
    """Among the nouns that the corpus has with the same measure word, so of the same sense."""
    attested = fellows[:_NOUNS_COMPARED].filter(
        (pc.field("count") > 0) & (pc.field("noun") != noun)
    )
    others = attested["noun"].to_pylist()
    vectors = unit(np.hstack([*meaning_vectors([noun, *others]).values()]))
    order = np.argsort(-(vectors[1:] @ vectors[0]), kind="stable")
    return [others[at] for at in order[:_SIMILAR_NOUNS]] if vectors[0].any() else []


def _examples(pairs: pa.Table, corpus: LocalBackend) -> list[str]:
    """Sentences as they were written, those of an easy length first."""
    sample = pairs.sort_by("fingerprint")[:_SENTENCES_COMPARED]
    sentences = set()
    for number in set(sample["shard"].to_pylist()):
        rows = sample.filter(pc.field("shard") == number)["sentence"].to_numpy()
        text = corpus.shards[number].text
        starts, ends = text.sentence_starts[rows], text.sentence_starts[rows + 1] - 1
        sentences.update(text.strings(starts, ends, as_written=True))
    return sorted(sentences, key=lambda sentence: (abs(len(sentence) - _BEST_LENGTH), sentence))
