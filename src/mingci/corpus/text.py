"""A shard's sentences and tokens as flat arrays, which the miners work on."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.arrays import Flags, Ints, find, map_array, offsets, spread
from mingci.corpus import characters
from mingci.corpus.characters import Codes
from mingci.corpus.sentences import fingerprint, original_offsets, split_sentences
from mingci.corpus.tokens import tokenise

BOUNDARY = 0
"""The word id of the newline that stands before the first sentence and after every sentence."""


@dataclass(frozen=True)
class TaggedText:
    """Normalised sentences end to end. Positions index `codes`; word ids index `vocabulary`."""

    codes: Codes
    sentence_starts: Ints
    """A position a sentence, and at last the length of `codes`."""
    fingerprints: Ints
    token_starts: Ints
    """A position a token, boundaries included, and at last the length of `codes`."""
    token_words: Ints
    altered_positions: Ints
    altered_codes: Codes
    """What the writer had at each of the positions that normalising changed."""
    vocabulary: pa.Table
    """Each distinct pair of `word` and `tag`."""

    @classmethod
    def from_tables(cls, sentences: pa.Table, tokens: pa.Table) -> Self:
        texts = sentences["text"].to_pylist()
        lengths = pc.utf8_length(sentences["text"]).to_numpy()
        vocabulary, word_ids = _vocabulary(tokens)
        token_words = np.full(len(tokens) + len(texts) + 1, BOUNDARY, np.int32)
        token_words[np.arange(len(tokens)) + tokens["sentence"].to_numpy() + 1] = word_ids
        word_lengths = pc.utf8_length(vocabulary["word"]).to_numpy()
        codes = characters.encode("\n".join(["", *texts, ""]))
        starts = (offsets(lengths + 1) + 1).astype(np.int32)
        rows = np.flatnonzero(sentences["original"].is_valid().to_numpy())
        positions = spread(starts[rows], starts[rows + 1] - 1)[1]
        original = "".join(sentences["original"].drop_null().to_pylist())
        written = characters.encode(original)[original_offsets(original)]
        is_altered = written != codes[positions]
        return cls(
            codes=codes,
            sentence_starts=starts,
            altered_positions=positions[is_altered],
            altered_codes=written[is_altered],
            fingerprints=sentences["fingerprint"].to_numpy(),
            token_starts=offsets(word_lengths[token_words]).astype(np.int32),
            token_words=token_words,
            vocabulary=vocabulary,
        )

    @classmethod
    def from_texts(cls, texts: list[str], *, user_words: Sequence[str] = ()) -> Self:
        sentences = split_sentences(texts)
        return cls.from_tables(sentences, tokenise(sentences, user_words=user_words))

    @classmethod
    def from_sentences(cls, texts: list[str], *, user_words: Sequence[str] = ()) -> Self:
        """Of normalised texts that are each to stay one sentence."""
        texts = [text.replace("\n", " ").replace("\r", " ") for text in texts]
        sentences = pa.table(
            {
                "text": pa.array(texts, pa.string()),
                "original": pa.nulls(len(texts), pa.string()),
                "fingerprint": pa.array(map(fingerprint, texts), pa.int64()),
            }
        )
        return cls.from_tables(sentences, tokenise(sentences, user_words=user_words))

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Map a saved text into memory; nothing is read until it is used."""
        arrays = {name: map_array(folder / f"{name}.npy") for name in _ARRAYS}
        mapped = pa.memory_map(str(folder / "vocabulary.arrow"))
        return cls(**arrays, vocabulary=pa.ipc.open_file(mapped).read_all())

    def save(self, folder: Path) -> None:
        for name in _ARRAYS:
            np.save(folder / f"{name}.npy", getattr(self, name))
        with pa.ipc.new_file(str(folder / "vocabulary.arrow"), self.vocabulary.schema) as file:
            file.write(self.vocabulary)

    def sentence_at(self, positions: Ints) -> Ints:
        return _run_at(self.sentence_starts, positions)

    def token_at(self, positions: Ints) -> Ints:
        return _run_at(self.token_starts, positions)

    def has_tag(self, pattern: str) -> Flags:
        """For each word id, whether its whole tag matches a regular expression."""
        ids: Ints = self._tags.indices.to_numpy()
        return _matches(self._tags.dictionary, pattern)[ids]

    def has_form(self, pattern: str, among: Ints | None = None) -> Flags:
        """The same for the word itself. Given the ids that matter, it tests only those."""
        flags = np.full(len(self.vocabulary), among is None)
        if among is not None:
            flags[among] = True
        flags[flags] = _matches(self.vocabulary["word"].filter(flags), pattern)
        return flags

    @cached_property
    def _tags(self) -> pa.DictionaryArray:
        return self.vocabulary["tag"].combine_chunks().dictionary_encode()

    def strings(self, starts: Ints, ends: Ints, *, as_written: bool = False) -> list[str]:
        bounds, positions = offsets(ends - starts), spread(starts, ends)[1]
        codes = self.codes[positions]
        if as_written:
            places, is_altered = find(self.altered_positions, positions)
            codes[is_altered] = self.altered_codes[places[is_altered]]
        return characters.unpack(codes, bounds[:-1], bounds[1:])

    def sentences(self, rows: Ints) -> list[str]:
        return self.strings(self.sentence_starts[rows], self.sentence_starts[rows + 1] - 1)


_ARRAYS = [field.name for field in fields(TaggedText) if field.name != "vocabulary"]


def _run_at(starts: Ints, positions: Ints) -> Ints:
    # With unequal types numpy would convert, and so read, the whole mapped array.
    return np.searchsorted(starts, positions.astype(starts.dtype), "right") - 1


def _matches(strings: pa.Array | pa.ChunkedArray, pattern: str) -> Flags:
    return np.asarray(pc.match_substring_regex(strings, f"^(?:{pattern})$"), bool)


def _vocabulary(tokens: pa.Table) -> tuple[pa.Table, Ints]:
    words, tags = tokens["word"].combine_chunks(), tokens["tag"].combine_chunks()
    tag_count = max(len(tags.dictionary), 1)
    keys = words.indices.to_numpy().astype(np.int64) * tag_count + tags.indices.to_numpy()
    pairs = pa.array(keys).dictionary_encode()
    word, tag = np.divmod(pairs.dictionary.to_numpy(), tag_count)
    boundary = pa.table({"word": ["\n"], "tag": ["w"]})
    rest = pa.table({"word": words.dictionary.take(word), "tag": tags.dictionary.take(tag)})
    return pa.concat_tables([boundary, rest]).combine_chunks(), pairs.indices.to_numpy() + 1
