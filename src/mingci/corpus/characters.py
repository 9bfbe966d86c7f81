"""Text as arrays of code points, and the one-for-one folding of script and width."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
import opencc
from numpy.typing import NDArray

from mingci.arrays import Flags, Ints, offsets

Codes = NDArray[np.uint32]

NEWLINE = ord("\n")
_CODE_SPACE = 0x110000
_HAN_RANGES = ((0x3007, 0x3008), (0x3400, 0x4DC0), (0x4E00, 0xA000), (0x20000, 0x32400))
_MARKS = ("P", "Z", "Cc", "Sm", "Sc", "Sk")
# Forms that neither OpenCC nor NFKC folds for us.
_VARIANTS = {"妳": "你", "牠": "它", "甦": "苏", "\u3000": " ", "\xa0": " "}

# Filled as characters are met, so that a look-up of one phrase does not pay for all of Unicode.
_is_met = np.zeros(_CODE_SPACE, bool)
_folded = np.zeros(_CODE_SPACE, np.uint32)
_is_punctuation = np.zeros(_CODE_SPACE, bool)


def encode(text: str) -> Codes:
    return np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)


def decode(codes: Codes) -> str:
    return codes.tobytes().decode("utf-32-le")


def pack(texts: Sequence[str]) -> tuple[Codes, Ints]:
    """The texts end to end, and the offsets between them."""
    return encode("".join(texts)), offsets(np.fromiter(map(len, texts), np.int64, len(texts)))


def unpack(codes: Codes, starts: Ints, ends: Ints) -> list[str]:
    text = decode(codes)
    return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def fold(codes: Codes) -> Codes:
    """Traditional script as simplified, and full-width letters and digits as plain ones."""
    _meet(codes)
    return _folded[codes]


def normalise(texts: Sequence[str]) -> list[str]:
    """`fold` for strings. Every character keeps its offset."""
    codes, bounds = pack(texts)
    return unpack(fold(codes), bounds[:-1], bounds[1:])


def is_punctuation(codes: Codes) -> Flags:
    """Punctuation marks, white space, and signs such as + ~ ￥."""
    _meet(codes)
    return _is_punctuation[codes]


def is_han(codes: Codes) -> Flags:
    flags: Flags = np.logical_or.reduce([(codes >= a) & (codes < b) for a, b in _HAN_RANGES])
    return flags


def is_in(codes: Codes, characters: str) -> Flags:
    table = np.zeros(_CODE_SPACE, bool)
    table[encode(characters)] = True
    return table[codes]


@cache
def _simplifier() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


def _meet(codes: Codes) -> None:
    is_new = np.zeros(_CODE_SPACE, bool)
    is_new[codes[~_is_met[codes]]] = True
    new = np.flatnonzero(is_new)
    forms = [_plain_form(chr(code)) for code in new.tolist()]
    _folded[new] = [ord(form) for form in forms]
    _is_punctuation[new] = [unicodedata.category(form).startswith(_MARKS) for form in forms]
    _is_met[new] = True


def _plain_form(character: str) -> str:
    form = _VARIANTS.get(character, character)
    if form.isascii() or not form.isalnum():
        return form
    narrow = unicodedata.normalize("NFKC", form)
    form = narrow if len(narrow) == 1 else form
    simple: str = _simplifier().convert(_simplifier().convert(form))
    return simple if len(simple) == 1 else form
