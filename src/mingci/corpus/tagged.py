"""Text that comes cut and tagged: word/tag, word_TAG and CoNLL-U."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.arrays import Ints, offsets
from mingci.tables.streams import UnreadableError, read_lines, split_lines

# A group such as [中央/n 电视台/n]nt gives its words. The braces hold pinyin, as in 地{di4}/n.
_TOKEN = r"^\[?(?P<word>.+?)(?:\{[a-z0-9]+\})?[/_](?P<tag>[A-Za-z]{1,8}[0-9]?)(?:\]/?[A-Za-z]*)*$"
_SHORT_TOKEN = re.compile(r".{1,24}[/_][A-Za-z]{1,8}[0-9]?(\]/?[A-Za-z]*)*")
_LINE_ID = r"^[0-9]{8}-[0-9]{2}-[0-9]{3}-[0-9]{3}(/m)?$"
_CONLLU_ROW = re.compile(r"^1\t([^\t\n]*\t){8}[^\t\n]*$", re.MULTILINE)

# Penn Chinese Treebank and Universal Dependencies tags, under their People's Daily tag.
_FOREIGN_TAGS = {
    "n": "NN NOUN",
    "nz": "NR PROPN",
    "t": "NT",
    "f": "LC",
    "v": "VV VC VE VERB AUX",
    "a": "VA JJ ADJ",
    "d": "AD ADV",
    "m": "CD OD NUM",
    "q": "M NNB",
    "r": "PN DT PRON DET",
    "p": "P BA LB SB ADP",
    "c": "CC CS CCONJ SCONJ",
    "u": "DEC DEG DER DEV AS MSP ETC PART",
    "y": "SP",
    "e": "IJ INTJ",
    "o": "ON",
    "nx": "FW",
    "w": "PU PUNCT SYM",
}
_TAGS = {foreign: tag for tag, foreigns in _FOREIGN_TAGS.items() for foreign in foreigns.split()}
# Universal tags do not tell measure words, times or place words from nouns; these finer ones do.
_FINER_TAGS = {"M": "q", "NNB": "q", "q": "q", "NT": "t", "LC": "f", "nr": "nr", "ns": "ns"}


class Tagged(NamedTuple):
    """Columns with a row for each paragraph or sentence."""

    numbers: Ints
    ids: pa.Array
    texts: pa.Array
    token_starts: pa.Array
    tags: pa.Array


def is_tagged(head: str) -> bool:
    """Whether nearly all of a file's first tokens have a tag."""
    if head.count("/") + head.count("_") < 2:
        return False
    tokens = head.split(maxsplit=200)[:200]
    tagged = [token for token in tokens if _SHORT_TOKEN.fullmatch(token)]
    return len(tagged) >= max(2, 0.7 * len(tokens)) and not "".join(tagged).isascii()


def is_conllu(head: str) -> bool:
    return head.startswith(("#", "1\t")) and bool(_CONLLU_ROW.search(head, 0, 5000))


def read_tagged(text: TextIO, skipped: Counter[str]) -> Iterator[Tagged]:
    """A document a line. Each distinct token is parsed once, which is most of the speed."""
    first = 1
    while chunk := read_lines(text):
        lines = pc.utf8_trim_whitespace(pa.array(split_lines(chunk), pa.string()))
        tokens = pc.utf8_split_whitespace(lines)
        coded = tokens.flatten().dictionary_encode()
        kinds, codes = coded.dictionary, coded.indices.to_numpy()
        parsed = pc.extract_regex(kinds, _TOKEN)
        words = pc.coalesce(pc.struct_field(parsed, "word"), kinds)
        tags = pc.struct_field(parsed, "tag").fill_null("x").dictionary_encode()
        tags = pa.array(map(_native_tag, tags.dictionary.to_pylist())).take(tags.indices)

        heads = tokens.offsets.to_numpy()[:-1]
        is_id = pc.match_substring_regex(kinds, _LINE_ID).to_numpy(zero_copy_only=False)
        has_id = is_id[codes[heads]]
        is_word = pc.binary_length(kinds).to_numpy()[codes] > 0
        is_word[heads[has_id]] = False
        counts = np.add.reduceat(is_word, heads, dtype=np.int64)
        ids = words.take(pa.array(codes[heads], mask=~has_id))
        skipped.update(["empty documents"] * int(np.sum(has_id & (counts == 0))))

        kept, codes = np.flatnonzero(counts), codes[is_word]
        yield _join(first + kept, counts[kept], ids.take(kept), words.take(codes), tags.take(codes))
        first += len(lines)


def read_conllu(text: TextIO) -> Iterator[Tagged]:
    """A document a sentence, with `sent_id` as its id."""
    numbers: list[int] = []
    ids: list[str | None] = []
    counts: list[int] = []
    words: list[str] = []
    tags: list[str] = []
    identifier, is_open = None, False

    def gathered() -> Tagged:
        strings = [pa.array(column, pa.string()) for column in (ids, words, tags)]
        return _join(np.array(numbers, np.int64), np.array(counts, np.int64), *strings)

    for number, line in enumerate(iter(lambda: read_lines(text, 0), ""), 1):
        cells = line.split("\t")
        if not line.strip():
            is_open = False
            if len(words) > 1 << 18:
                yield gathered()
                numbers, ids, counts, words, tags = [], [], [], [], []
        elif line.startswith("#"):
            key, _, value = line[1:].partition("=")
            identifier = value.strip() if key.strip() == "sent_id" else identifier
        elif len(cells) < 5 or not cells[0][:1].isdigit():
            raise UnreadableError(
                f"line {number} is not a numbered CoNLL-U row with tabs. Mend it."
            )
        # Ranges such as 1-2 and empty nodes such as 1.1 repeat other rows' text.
        elif cells[0].isdigit() and cells[1]:
            if not is_open or cells[0] == "1":
                numbers.append(number)
                ids.append(identifier)
                counts.append(0)
                identifier, is_open = None, True
            counts[-1] += 1
            words.append(cells[1])
            tags.append(_conllu_tag(cells[3], cells[4], "".join(cells[5:8])))
    yield gathered()


def _native_tag(tag: str) -> str:
    return _TAGS.get(tag, tag.lower() if tag.isupper() else tag)


def _conllu_tag(universal: str, particular: str, features: str) -> str:
    if particular in _FINER_TAGS:
        return _FINER_TAGS[particular]
    if universal == "NOUN" and ("NounType=Clf" in features or features.endswith("clf")):
        return "q"
    if universal == "PROPN" and "NameType=Geo" in features:
        return "ns"
    if universal == "PROPN" and re.search("NameType=(Giv|Sur|Prs)", features):
        return "nr"
    return _native_tag(next((tag for tag in (universal, particular) if tag != "_"), "x"))


def _join(numbers: Ints, counts: Ints, ids: pa.Array, words: pa.Array, tags: pa.Array) -> Tagged:
    bounds = offsets(counts).astype(np.int32)
    starts = offsets(pc.utf8_length(words).to_numpy())
    starts = starts[:-1] - np.repeat(starts[bounds[:-1]], counts)
    return Tagged(
        numbers,
        ids,
        pc.binary_join(pa.ListArray.from_arrays(bounds, words), ""),
        pa.ListArray.from_arrays(bounds, starts.astype(np.int32)),
        pa.ListArray.from_arrays(bounds, tags),
    )
