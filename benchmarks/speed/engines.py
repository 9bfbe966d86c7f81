"""The suffix array beside other search engines, on 60 MB and one core.

Every peer is asked once a phrase for all its sentences, and the attribute queries are answered
from those. That is many times faster than asking it each query.
"""

import json
import random
import re
import shutil
import sqlite3
import subprocess
import sys
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

import daachorse
import numpy as np
import tantivy
from infini_gram.engine import InfiniGramEngine
from timing import Cost, show, texts, timed

from mingci.corpus import characters
from mingci.corpus.sentences import split_sentences
from mingci.corpus.text import TaggedText
from mingci.metaphor.candidates import merge, mine
from mingci.metaphor.labels import starter_source_words
from mingci.search.backend import MAX_GAP
from mingci.search.local import LocalBackend
from mingci.search.shard import Shard
from mingci.search.suffixes import build_suffixes

PHRASES, ATTRIBUTES, LIMIT, SHARD = 50_000, 20, 100, 150_000
Finder = Callable[[list[str]], list[list[int]]]
"""For each phrase, the numbers of the sentences that hold it."""


def with_daachorse(sentences: list[str], folder: Path) -> Finder:
    text = "\n".join(sentences)
    starts = list(accumulate((len(each) + 1 for each in sentences), initial=0))

    def find(phrases: list[str]) -> list[list[int]]:
        found = [{} for _ in phrases]
        for at, _, phrase in daachorse.CharwiseDoubleArrayAhoCorasick(phrases).find_overlapping(
            text
        ):
            found[phrase][bisect_right(starts, at) - 1] = None
        return [list(each) for each in found]

    return find


def with_fts5(sentences: list[str], folder: Path) -> Finder:
    database = sqlite3.connect(":memory:")
    database.execute(
        "create virtual table t using fts5(s, content='', tokenize='trigram case_sensitive 1')"
    )
    database.executemany("insert into t(rowid, s) values (?, ?)", enumerate(sentences))
    database.execute("insert into t(t) values ('optimize')")
    query = "select rowid from t where t match ?"
    return lambda phrases: [[r for (r,) in database.execute(query, [f'"{p}"'])] for p in phrases]


def with_tantivy(sentences: list[str], folder: Path) -> Finder:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("text", tokenizer_name="characters")
    builder.add_integer_field("row", fast=True)
    schema = builder.build()
    index = tantivy.Index(schema, str(folder))
    analyser = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.regex(".")).build()
    index.register_tokenizer("characters", analyser)
    writer = index.writer(1_000_000_000, 1)
    for row, sentence in enumerate(sentences):
        writer.add_document(tantivy.Document(text=sentence, row=row))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher = index.searcher()

    def find(phrase: str) -> list[int]:
        query = tantivy.Query.phrase_query(schema, "text", list(phrase))
        result = searcher.search(query, LIMIT)
        hits = result.hits if result.count <= LIMIT else searcher.search(query, result.count).hits
        return searcher.fast_field_values("row", [address for _, address in hits])

    return lambda phrases: list(map(find, phrases))


def with_infini_gram(sentences: list[str], folder: Path) -> Finder:
    data, index = folder / "data", folder / "index"
    data.mkdir()
    (data / "all.jsonl").write_text("".join(json.dumps({"text": s}) + "\n" for s in sentences))
    options = (
        f"--token_dtype u8 --cpus 1 --mem 4 --ulimit 1024 --data_dir {data} --save_dir {index}"
    )
    line = [sys.executable, "-m", "infini_gram.indexing", *options.split()]
    subprocess.run(line, check=True, capture_output=True)
    engine = InfiniGramEngine(str(index), eos_token_id=0, vocab_size=255, token_dtype="u8")
    # Its own call for a document starts a thread each; its files give the same far sooner.
    starts, table = np.fromfile(index / "offset.0", "<i8"), np.fromfile(index / "table.0", "u1")
    pointers = table.view("<u4")

    def find(phrase: str) -> list[int]:
        [(first, last)] = engine.find(list(phrase.encode()))["segment_by_shard"]
        return list(set((starts.searchsorted(pointers[first:last], "right") - 1).tolist()))

    return lambda phrases: list(map(find, phrases))


PEERS = {
    "daachorse": with_daachorse,
    "SQLite FTS5": with_fts5,
    "tantivy": with_tantivy,
    "infini-gram": with_infini_gram,
}


def compare(shared: Path, scratch: Path) -> None:
    sentences = list(dict.fromkeys(split_sentences(texts(shared, 60))["text"].to_pylist()))
    parts = [sentences[start : start + SHARD] for start in range(0, len(sentences), SHARD)]
    backend = LocalBackend([Shard.build(TaggedText.from_sentences(part)) for part in parts])
    mined = merge([mine(shard, starter_source_words()) for shard in backend.shards])
    choose = random.Random(0)
    phrases = choose.sample(sorted(set(mined["phrase"].to_pylist())), PHRASES)
    nouns = re.findall("的([\u4e00-\u9fff]{2})", "".join(sentences[::50]))
    lefts = [left for phrase in phrases for left in [phrase + "的"] * ATTRIBUTES]
    rights = choose.choices(nouns, k=len(lefts))

    def build() -> None:
        for number, part in enumerate(parts):
            codes = characters.encode("\n".join(["", *part, ""]))
            np.savez(scratch / f"index-{number}", codes, build_suffixes(codes))

    def ours() -> tuple[list[int], list[list[str]]]:
        return backend.gap_counts(lefts, rights), backend.snippets(phrases, limit=LIMIT)

    building, _ = timed(build)
    asking, (counts, snippets) = best_of_three(ours)
    for name, peer in PEERS.items():
        shutil.rmtree(folder := scratch / "peer", ignore_errors=True)
        folder.mkdir()
        their_building, find = timed(peer, sentences, folder)
        their_asking, theirs = best_of_three(answer, find, sentences, phrases, lefts, rights)
        assert theirs[0] == counts.tolist(), name
        assert all(
            len(a) == len(b) and (len(a) == LIMIT or set(a) == set(b))
            for a, b in zip(snippets, theirs[1], strict=True)
        ), name
        show(f"{len(lefts):,} gap counts and {PHRASES:,} fetches", asking, name, their_asking)
        if name != "daachorse":
            show("building the index", building, name, their_building)


def best_of_three(function: Callable, *arguments: object) -> tuple[Cost, object]:
    return min((timed(function, *arguments) for _ in range(3)), key=lambda run: run[0].seconds)


def answer(
    find: Finder, sentences: list[str], phrases: list[str], lefts: list[str], rights: list[str]
) -> tuple[list[int], list[list[str]]]:
    found = find(phrases)
    windows = defaultdict(list)
    for phrase, rows in zip(phrases, found, strict=True):
        left = phrase + "的"
        for row in rows:
            if left in (sentence := sentences[row]):
                windows[left].append(after_gaps(sentence, left))
    counts = [
        sum(right in each for each in windows[left]) if left in windows else 0
        for left, right in zip(lefts, rights, strict=True)
    ]
    return counts, [[sentences[row] for row in rows[:LIMIT]] for rows in found]


_CODES = np.arange(0x10000, dtype=np.uint32)
_PUNCTUATION = set(map(chr, _CODES[characters.is_punctuation(_CODES)].tolist()))


def after_gaps(sentence: str, left: str) -> set[str]:
    """The two characters at each place that a gap after `left` can reach."""
    pairs, at = set(), -1
    while (at := sentence.find(left, at + 1)) >= 0:
        for start in range(at + len(left), min(at + len(left) + MAX_GAP + 1, len(sentence))):
            if sentence[start] in _PUNCTUATION:
                break
            pairs.add(sentence[start : start + 2])
    return pairs
