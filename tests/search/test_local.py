"""The suffix array against a plain scan."""

import re

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from mingci.corpus.characters import encode
from mingci.corpus.sentences import fingerprint, split_sentences
from mingci.corpus.text import TaggedText
from mingci.search.concordance import count_matches
from mingci.search.local import LocalBackend
from mingci.search.patterns import Patterns
from mingci.search.shard import Shard, find_repeats
from mingci.search.suffixes import Locator, build_suffixes

# 一, 渀 and 𠸀 agree in their low bits, which are all that the array is sorted by.
LETTERS = "一渀𠸀的a😀"
GAP = f"[{LETTERS}]{{0,6}}"
shards = st.lists(st.lists(st.text(LETTERS * 3 + "，。\n", max_size=30), max_size=4), min_size=1)
query = st.text(LETTERS + "，", min_size=1, max_size=5)
short = st.text(LETTERS, min_size=1, max_size=2)
quick = settings(derandomize=True, max_examples=150, deadline=None)


def backend_and_sentences(shards):
    texts = [TaggedText.from_texts(documents) for documents in shards]
    repeats = find_repeats([text.fingerprints for text in texts])
    shard, sentence = (repeats[name].to_numpy() for name in ("shard", "sentence"))
    built = [Shard(t, Shard.build(t).suffixes, sentence[shard == n]) for n, t in enumerate(texts)]
    sentences = [s for documents in shards for s in split_sentences(documents)["text"].to_pylist()]
    return LocalBackend(built), sentences


@quick
@given(shards, st.lists(query, max_size=8), st.integers(1, 4))
def test_counts_and_snippets_equal_a_scan(shards, queries, limit):
    backend, sentences = backend_and_sentences(shards)
    found = [sorted({s for s in sentences if q in s}, key=fingerprint) for q in queries]
    assert backend.counts(queries).tolist() == [len(each) for each in found]
    assert backend.snippets(queries, limit=limit) == [each[:limit] for each in found]


@quick
@given(shards, st.lists(st.tuples(short, short), max_size=8))
def test_gap_counts_equal_a_scan(shards, pairs):
    backend, sentences = backend_and_sentences(shards)
    expected = [sum(bool(re.search(GAP.join(pair), s)) for s in set(sentences)) for pair in pairs]
    assert backend.gap_counts([a for a, _ in pairs], [b for _, b in pairs]).tolist() == expected


@quick
@given(shards, st.lists(short, min_size=1, max_size=3))
def test_search_counts_every_start(shards, pieces):
    backend, sentences = backend_and_sentences(shards)
    expected = sum(len(re.findall(f"(?={GAP.join(pieces)})", s)) for s in sentences)
    assert count_matches(backend, "*".join(pieces)) == expected


def test_no_match_crosses_a_sentence_or_document():
    backend = LocalBackend.from_texts(["我爱知识。海洋很大", "有知识", "海洋"])
    assert backend.counts(["知识海洋", "知识。海洋", "知识\n海洋", "", "知识"]).tolist() == [
        0
    ] * 4 + [2]
    assert backend.gap_counts(["知识"], ["海洋"]).tolist() == [0]


def test_a_saved_shard_answers_as_the_built_one(tmp_path):
    [shard] = LocalBackend.from_texts(["知識海洋很大。知识海洋很大。海洋很蓝"]).shards
    shard.save(tmp_path)
    saved = LocalBackend.open([tmp_path], find_repeats([shard.text.fingerprints]))
    assert saved.counts(["海洋"]).tolist() == [2]
    assert count_matches(saved, "識*大") == 2
    assert saved.shards[0].text.strings(np.array([1]), np.array([5]), as_written=True) == [
        "知識海洋"
    ]


def test_a_text_too_long_for_the_spare_bits_is_still_searched_exactly():
    codes = encode("海" * 9_000_000 + "知识海洋知识海洌\n")
    found = Locator(Patterns(["知识海洌", "知识海洋", "洋"])).locate(codes, build_suffixes(codes))
    assert [each.tolist() for each in found] == [[0, 1, 2], [9_000_004, 9_000_000, 9_000_003]]
