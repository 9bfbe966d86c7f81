"""Cutting sentences into words and tagging them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import rjieba

from mingci.arrays import Ints, offsets, starts_run
from mingci.corpus import characters

WORD = pa.dictionary(pa.int32(), pa.string())
TOKENS = pa.schema([("sentence", pa.int32()), ("word", WORD), ("tag", WORD)])

_CHUNK = 2000
_USER_WORD_FREQUENCY = 1_000_000


def tokenise(
    sentences: pa.Table, documents: pa.Table | None = None, *, user_words: Sequence[str] = ()
) -> pa.Table:
    """A row a token, in order. Documents that came tagged keep their own tokens and tags."""
    is_tagged = np.zeros(len(sentences), bool)
    if documents is not None:
        is_tagged = documents["tags"].is_valid().take(sentences["document"]).to_numpy()
    rows = np.flatnonzero(~is_tagged)
    raw = _cut(sentences["text"].take(rows).to_pylist(), rows, user_words)
    if documents is None or not is_tagged.any():
        return raw
    rows = np.flatnonzero(is_tagged)
    given = _given(sentences.take(rows), rows, documents)
    return pa.concat_tables([raw, given]).combine_chunks().sort_by("sentence")


def cut_words(texts: Sequence[str], *, user_words: Sequence[str] = ()) -> pa.Table:
    """The tokens of short normalised strings; `sentence` is a string's place in the list."""
    return _cut(texts, np.arange(len(texts)), user_words)


def tag_words(words: Sequence[str], *, user_words: Sequence[str] = ()) -> list[str]:
    """jieba's tag of each word, and nz for one that it would cut further."""
    tags = dict(_segmenter(tuple(user_words)).tag("\n".join(words)))
    return [tags.get(word, "nz") for word in words]


@lru_cache(maxsize=1)
def _segmenter(user_words: tuple[str, ...]) -> rjieba.Jieba:
    if not user_words:
        # The module has the same methods, and has loaded its dictionary already.
        return cast(rjieba.Jieba, rjieba)
    segmenter = rjieba.Jieba()
    for word in characters.normalise(user_words):
        segmenter.add_word(word, _USER_WORD_FREQUENCY, "n")
    return segmenter


def _cut(texts: Sequence[str], rows: Ints, user_words: Sequence[str]) -> pa.Table:
    """jieba's tag depends on the word alone, so we cut the text and tag only its vocabulary."""
    cut = _segmenter(tuple(user_words)).cut
    chunks = (texts[start : start + _CHUNK] for start in range(0, len(texts), _CHUNK))
    pieces = [pa.array(cut("\n".join(chunk) + "\n"), pa.string()) for chunk in chunks]
    words = pa.chunked_array(pieces, pa.string()).combine_chunks().dictionary_encode()
    ids = words.indices.to_numpy()
    is_newline = ids == pc.index(words.dictionary, "\n").as_py()
    sentence = rows[np.cumsum(is_newline, dtype=np.int32)[~is_newline]]
    ids = ids[~is_newline]
    tags = tag_words(words.dictionary.to_pylist(), user_words=user_words)
    columns = [
        sentence,
        pa.DictionaryArray.from_arrays(ids, words.dictionary),
        pa.array(tags, pa.string()).dictionary_encode().take(ids),
    ]
    return pa.table(columns, schema=TOKENS)


def _given(sentences: pa.Table, rows: Ints, documents: pa.Table) -> pa.Table:
    """Cut where the file did, and at every sentence's start."""
    codes, bounds = characters.pack(sentences["text"].to_pylist())
    document_starts = offsets(pc.utf8_length(documents["text"]).to_numpy())
    lists = documents["token_starts"].combine_chunks()
    marks = lists.flatten().to_numpy() + document_starts[pc.list_parent_indices(lists).to_numpy()]
    firsts = document_starts[sentences["document"].to_numpy()] + sentences["start"].to_numpy()
    sentence = np.repeat(np.arange(len(sentences)), np.diff(bounds))
    places = np.arange(len(codes)) + (firsts - bounds[:-1])[sentence]
    token = np.maximum(np.searchsorted(marks, places, "right") - 1, 0)
    starts = np.flatnonzero(starts_run(sentence, token))
    words = characters.unpack(codes, starts, np.append(starts[1:], len(codes)))
    columns = [
        rows[sentence[starts]],
        pa.array(words, pa.string()).dictionary_encode(),
        documents["tags"].combine_chunks().flatten().dictionary_encode().take(token[starts]),
    ]
    return pa.table(columns, schema=TOKENS)
