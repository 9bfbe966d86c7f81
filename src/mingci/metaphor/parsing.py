"""Taking a phrase apart: modifier, link and source word."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from mingci.arrays import starts_run
from mingci.corpus.tokens import cut_words, tag_words
from mingci.lexicon import load_lexicon

PARTS = pa.schema(
    [
        ("phrase", pa.string()),
        ("source_word", pa.string()),
        # Empty where the phrase is not a modifier and a source word.
        ("modifier", pa.string()),
        ("link", pa.string()),
        ("modifier_tag", pa.string()),
        ("source_tag", pa.string()),
    ]
)

MAX_PHRASE = 100
SIMILE, REVERSED = "般", "←"
"""The links where the source word comes first: with a mark (花样年华) and without (黄金时代)."""

_HAN = re.compile("[\u3400-\u9fff\U00020000-\U000323af]")
_MARKED_SIMILE = re.compile("(.{1,4}?)(?:一般的|一样的|似的|般的?|样(?=..$))(.{2,})")
_AFTER_SOURCE = re.compile("(一般|一样|[般样式似](?=..))?[的之]?(.*)", re.DOTALL)
_ENCLOSING = " \t\"'“”‘’「」『』《》〈〉（）()【】[]·-。，、；：！？…,.;:!?"


def parse(phrases: Sequence[str], source_words: Sequence[str]) -> pa.Table:
    """The parts of normalised phrases that have these source words."""
    parts = [_split(*pair) for pair in zip(phrases, source_words, strict=True)]
    modifiers, links = [part[0] for part in parts], [part[1] for part in parts]
    words = list({*modifiers, *source_words})
    tags = dict(zip(words, tag_words(words), strict=True))
    tag_columns = ([tags[word] for word in column] for column in (modifiers, source_words))
    return pa.table([phrases, source_words, modifiers, links, *tag_columns], schema=PARTS)


def find_source_words(phrases: Sequence[str], *, user_words: Sequence[str] = ()) -> list[str]:
    """The head noun of each normalised phrase, or the first noun of a marked simile."""
    bare = [" ".join(phrase[-MAX_PHRASE:].split()).strip(_ENCLOSING) for phrase in phrases]
    tokens = cut_words(bare, user_words=user_words)
    rows = tokens["sentence"].to_numpy()
    is_last = np.roll(starts_run(rows), -1)
    last_words = tokens["word"].filter(is_last).cast(pa.string()).to_pylist()
    last = dict(zip(rows[is_last].tolist(), last_words, strict=True))
    return [_source_word(phrase, last.get(row, "")) for row, phrase in enumerate(bare)]


def _source_word(phrase: str, last_word: str) -> str:
    lexicon = load_lexicon()
    if (simile := _MARKED_SIMILE.fullmatch(phrase)) and lexicon.is_concrete(simile[1]):
        return simile[1]
    if last_word == phrase:
        return head_within(phrase)
    # The tagger may cut 产业链条 after 产业链.
    if (
        len(last_word) == 1
        and len(phrase) > 3
        and all(map(lexicon.is_noun, (phrase[:-2], phrase[-2:])))
    ):
        return phrase[-2:]
    return last_word


def head_within(phrase: str) -> str:
    """The head of a phrase that the tagger takes for one word: 朋友圈, 李海洋, 马路杀手."""
    lexicon = load_lexicon()
    if len(phrase) == 3 and lexicon.is_noun(phrase[:2]):
        return phrase[-1]
    starts = (*range(2, len(phrase) - 1), 1)
    return next((phrase[at:] for at in starts if lexicon.is_noun(phrase[at:])), phrase[-1:])


def _split(phrase: str, source_word: str) -> tuple[str, str]:
    phrase = phrase.strip(_ENCLOSING)
    if not _HAN.search(source_word) or len(phrase) > MAX_PHRASE:
        return "", ""
    if phrase.endswith(source_word):
        modifier = phrase.removesuffix(source_word).strip(_ENCLOSING)
        link = modifier[-1] if modifier.endswith(("的", "之")) else ""
        return _core(modifier.removesuffix(link).strip(_ENCLOSING)), link
    if phrase.startswith(source_word) and (rest := _AFTER_SOURCE.match(phrase, len(source_word))):
        return _core(rest[2]), SIMILE if rest[1] else REVERSED
    return "", ""


def _core(modifier: str) -> str:
    """Of a modifier of several words, the last: 发展 in 中国经济发展."""
    ids = load_lexicon().ids
    if len(modifier) < 4 or modifier in ids:
        return modifier
    endings = (modifier[-length:] for length in (4, 3, 2) if length < len(modifier) - 1)
    return next((ending for ending in endings if ending in ids), modifier)
