"""Cutting documents into normalised sentences that remember their place in the original."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from mingci.arrays import Flags, Ints, offsets
from mingci.corpus import characters
from mingci.corpus.characters import NEWLINE, Codes, is_in

SENTENCES = pa.schema(
    [
        ("document", pa.int32()),
        ("start", pa.int32()),
        ("end", pa.int32()),
        ("text", pa.string()),
        # Null where it equals `text`.
        ("original", pa.string()),
        ("fingerprint", pa.int64()),
    ]
)

MAX_SENTENCE = 1000
STOPS = "。！？；!?;"
_CLOSERS = "”’」』）》】)"
_BREAKS = "\0\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_INVISIBLE = "\xad\u200b\u200c\u2060\ufeff"
_BLANKS = " \t"
_BLOCK_MARKS = "#-*>|•"
_WRAP_WIDTHS = range(10, 130)


def split_sentences(texts: list[str]) -> pa.Table:
    """The sentences of the texts; `document` is a text's place in the list."""
    original, bounds = characters.pack([text + "\n" for text in texts])
    codes = characters.fold(original)
    kept = np.flatnonzero(~(is_in(codes, _INVISIBLE) | _is_wrap(codes, bounds)))
    codes = codes[kept]
    starts, ends = _spans(codes)
    first, last = kept[starts], kept[ends - 1] + 1
    document = np.searchsorted(bounds, first, "right") - 1
    sentences = characters.unpack(codes, starts, ends)
    plain = pa.array(sentences, pa.string())
    written = pa.array(characters.unpack(original, first, last), pa.string())
    columns = [
        document,
        first - bounds[document],
        last - bounds[document],
        plain,
        pc.if_else(pc.equal(plain, written), None, written),
        [fingerprint(sentence) for sentence in sentences],
    ]
    return pa.table(columns, schema=SENTENCES)


def fingerprint(sentence: str) -> int:
    """A 63-bit hash. It finds repeats, and orders snippets the same way in every backend."""
    return xxhash.xxh3_64_intdigest(sentence.encode()) >> 1


def original_offsets(original: str) -> Ints:
    """For each character of a sentence's `text`, its offset in the sentence as written."""
    return np.flatnonzero(~is_in(characters.encode(original), _INVISIBLE + "\r\n"))


def _spans(codes: Codes) -> tuple[Ints, Ints]:
    is_break = is_in(codes, _BREAKS)
    is_stop = is_in(codes, STOPS)
    dots = np.flatnonzero(codes == ord("."))
    is_stop[dots] = characters.is_han(codes[dots - 1])
    # The last character is a newline, so a stop always has a successor.
    stops = np.flatnonzero(is_stop)
    for _ in range(3):
        stops = stops[is_in(codes[stops + 1], _CLOSERS)] + 1
        is_stop[stops] = True
    is_end = is_break.copy()
    is_end[:-1] |= is_stop[:-1] & ~is_stop[1:]
    cuts = np.concatenate([[0], np.flatnonzero(is_end) + 1])
    cuts = np.sort(np.concatenate([cuts, _extra_cuts(codes, cuts)]))
    visible = np.flatnonzero(~(is_break | is_in(codes, _BLANKS)))
    edges = np.searchsorted(visible, cuts)
    has_text = edges[1:] > edges[:-1]
    return visible[edges[:-1][has_text]], visible[edges[1:][has_text] - 1] + 1


def _extra_cuts(codes: Codes, cuts: Ints) -> Ints:
    """Cuts that keep sentences within MAX_SENTENCE, at punctuation where there is any."""
    extra = []
    for row in np.flatnonzero(np.diff(cuts) > MAX_SENTENCE):
        start, end = cuts[row], cuts[row + 1]
        marks = start + np.flatnonzero(characters.is_punctuation(codes[start:end]))
        while end - start > MAX_SENTENCE:
            before = np.searchsorted(marks, start + MAX_SENTENCE)
            has_mark = before > 0 and marks[before - 1] >= start
            start = marks[before - 1] + 1 if has_mark else start + MAX_SENTENCE
            extra.append(start)
    return np.array(extra, np.int64)


def _is_wrap(codes: Codes, bounds: Ints) -> Flags:
    """Line breaks that only wrap a paragraph.

    A document is hard-wrapped if many of its lines fill the same width and it is prose: a sentence
    ends within a line, or the last line ends in a full stop.
    """
    is_wrap = np.zeros(len(codes), bool)
    newlines = np.flatnonzero(codes == NEWLINE)
    starts = np.concatenate([[0], newlines + 1])[:-1]
    ends = newlines - (codes[newlines - 1] == ord("\r"))
    is_line = ends > starts
    newlines, starts, ends = newlines[is_line], starts[is_line], ends[is_line]
    if not len(starts):
        return is_wrap
    document = np.searchsorted(bounds, starts, "right") - 1
    is_inner_stop = is_in(codes, STOPS) & ~is_in(
        np.roll(codes, -1), STOPS + _CLOSERS + _BREAKS + _BLANKS
    )
    last_line = np.searchsorted(document, document, "right") - 1
    is_prose = np.logical_or.reduceat(is_inner_stop, bounds[:-1])[document]
    is_prose |= codes[ends[last_line] - 1] == ord("。")
    wide = np.add.reduceat(codes > 0x7F, starts, dtype=np.int32)
    lengths = ends - starts
    # Editors wrap by characters or by columns, where a Han character takes two.
    is_full = _fills_width(lengths, document) | _fills_width((lengths + wide) // 2, document)
    following = codes[np.minimum(newlines + 1, len(codes) - 1)]
    last = codes[ends - 1]
    wraps = (
        is_prose
        & is_full
        & (newlines + 1 < bounds[document + 1])
        & ~is_in(codes[starts], "#|")
        & ~is_in(following, _BREAKS + _BLANKS + _BLOCK_MARKS)
        & ((last > 0x7F) | (following > 0x7F))
    )
    is_wrap[ends[wraps]] = is_wrap[newlines[wraps]] = True
    return is_wrap


def _fills_width(lengths: Ints, document: Ints) -> Flags:
    lines = np.bincount(document)[document]
    by_length = lengths[np.lexsort((lengths, document))]
    width = by_length[offsets(np.bincount(document))[document] + lines * 9 // 10]
    is_full = (lengths >= 0.85 * width) & (lengths <= width + 2)
    is_usual = np.bincount(document, is_full)[document] >= 0.4 * lines
    is_page_wide = (width >= _WRAP_WIDTHS.start) & (width < _WRAP_WIDTHS.stop)
    fills: Flags = is_page_wide & is_full & is_usual
    return fills
