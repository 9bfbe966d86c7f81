"""Step 3: a phrase's snippets as one bag of words, and the words that stand beside it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from mingci.arrays import NO_INTS, Ints, spread, starts_run
from mingci.corpus.tokens import WORD
from mingci.metaphor.snippets import Mentions, mentions, text_snippets

CONTEXTS = pa.schema(
    [("phrase_id", pa.int32()), ("role", WORD), ("term", WORD), ("count", pa.int32())]
)

NEIGHBOURS = ("left", "right", "left_2", "right_2")
ROLES = ("word", *NEIGHBOURS, *(f"{side}_tag" for side in NEIGHBOURS))
CUT = "cut"
"""The tag of a neighbour that shares a token with the phrase, as 大学 in 中国海洋大学."""

_WINDOW = 25
_CONTENT_TAGS = "[nvaNVA].*|[bijlstz]"
_STOP_WORDS = "是|有|说|要|会|能|到|来|去|让|做|人|时|没有|可以|进行|成为|可能|使|大|多|好"
_BOILERPLATE = "百度|快照|百科|搜狗|网页|首页|点击|查看|登录|下载|阅读全文"


@dataclass(frozen=True)
class Contexts:
    """A table of CONTEXTS as a matrix, phrase by term, for each role."""

    terms: list[str]
    matrices: dict[str, sparse.csr_array]

    @classmethod
    def from_table(cls, table: pa.Table, phrase_count: int) -> Self:
        role = table["role"].combine_chunks()
        terms, columns = _in_order(table["term"].combine_chunks())
        roles = pc.index_in(role.dictionary, pa.array(ROLES)).to_numpy()[role.indices.to_numpy()]
        rows = roles * phrase_count + table["phrase_id"].to_numpy()
        counts = table["count"].to_numpy().astype(np.float32)
        shape = (len(ROLES) * phrase_count, len(terms))
        stacked = sparse.csr_array((counts, (rows, columns)), shape=shape)
        matrices = {
            name: stacked[number * phrase_count : (number + 1) * phrase_count]
            for number, name in enumerate(ROLES)
        }
        return cls(terms.to_pylist(), matrices)

    @classmethod
    def of_sentences(
        cls, phrases: list[str], sentences: list[str], *, user_words: Sequence[str] = ()
    ) -> Self:
        """Each phrase's context in its one sentence."""
        snippets = text_snippets(
            phrases, [[each] for each in sentences], np.ones(len(phrases), int)
        )
        found = mentions(phrases, snippets, user_words=user_words)
        return cls.from_table(gather_contexts(found), len(phrases))

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        """The rows of each part, one part below another."""
        terms = sorted({term for part in parts for term in part.terms})
        known, blocks = pa.array(terms, pa.string()), defaultdict(list)
        for part in parts:
            columns = pc.index_in(pa.array(part.terms, pa.string()), known).to_numpy()
            for role, each in part.matrices.items():
                blocks[role].append(_renumbered(each, columns, len(terms)))
        return cls(terms, {role: sparse.vstack(each, "csr") for role, each in blocks.items()})

    def take(self, rows: Ints | slice) -> Self:
        return type(self)(self.terms, {role: each[rows] for role, each in self.matrices.items()})

    def in_use(self, roles: Sequence[str]) -> tuple[list[str], list[sparse.csr_array]]:
        """Only the terms that occur in these roles, and the roles' matrices over them."""
        matrices, is_used = [self.matrices[role] for role in roles], np.zeros(len(self.terms), bool)
        for each in matrices:
            is_used[each.indices] = True
        columns, terms = np.cumsum(is_used, dtype=np.int32) - 1, list(compress(self.terms, is_used))
        return terms, [_renumbered(each, columns, len(terms)) for each in matrices]

    @property
    def snippet_counts(self) -> Ints:
        counts: Ints = self.matrices["left"].sum(axis=1).astype(np.int64)
        return counts


def gather_contexts(found: Iterable[Mentions]) -> pa.Table:
    """Count each phrase's terms. The phrase's own tokens are no part of its context."""
    keys, terms = [NO_INTS], [pa.array([], pa.string()).dictionary_encode()]
    for each in found:
        vocabulary = each.text.vocabulary
        names = pa.chunked_array([*vocabulary["word"].chunks, *vocabulary["tag"].chunks, [CUT]])
        roles, phrase_ids, term_ids = zip(*_terms(each), strict=True)
        keys += [
            (r << 28 | ids.astype(np.int64)) << 30 for r, ids in zip(roles, phrase_ids, strict=True)
        ]
        local = pa.array(np.concatenate(term_ids)).dictionary_encode()
        used = names.take(local.dictionary).combine_chunks().dictionary_encode()
        terms.append(used.take(local.indices))
    names, term = _in_order(pa.chunked_array(terms).combine_chunks())
    packed = np.concatenate(keys)
    packed |= term
    packed.sort()
    firsts = np.flatnonzero(starts_run(packed))
    packed, counts = packed[firsts], np.diff(firsts, append=len(packed))
    columns = [
        packed >> 30 & (1 << 28) - 1,
        pa.DictionaryArray.from_arrays((packed >> 58).astype(np.int32), ROLES),
        pa.DictionaryArray.from_arrays((packed & (1 << 30) - 1).astype(np.int32), names),
        counts,
    ]
    return pa.table(columns, schema=CONTEXTS)


def _renumbered(matrix: sparse.csr_array, columns: Ints, width: int) -> sparse.csr_array:
    arrays = matrix.data, columns[matrix.indices], matrix.indptr
    return sparse.csr_array(arrays, (matrix.shape[0], width))


def _in_order(terms: pa.DictionaryArray) -> tuple[pa.Array, Ints]:
    """The distinct terms, and each one's place. Sorted, they fix the order in which sums add up."""
    order = pc.sort_indices(terms.dictionary).to_numpy()
    places = np.argsort(order).astype(np.int32)[terms.indices.to_numpy()]
    return terms.dictionary.take(order), places


def _terms(found: Mentions) -> Iterator[tuple[int, Ints, Ints]]:
    """(role, phrase ids, terms), where terms number the words, then their tags, then CUT."""
    text, size = found.text, len(found.text.vocabulary)
    sentence = text.sentence_at(found.starts)
    opening = text.token_at(text.sentence_starts[sentence] - 1)
    closing = text.token_at(text.sentence_starts[sentence + 1] - 1)
    left, right = text.token_at(found.starts - 1), text.token_at(found.ends)

    firsts = np.append(np.maximum(left - _WINDOW, opening), right)
    lasts = np.append(left, np.minimum(right + _WINDOW, closing))
    rows, window = spread(firsts, lasts + 1)
    words = text.token_words[window]
    is_stop_word = text.has_form(f"{_STOP_WORDS}|{_BOILERPLATE}", words)
    keep = (text.has_tag(_CONTENT_TAGS) & ~is_stop_word)[words]
    yield ROLES.index("word"), np.tile(found.phrase_ids, 2)[rows[keep]], words[keep]

    is_cut = {
        "left": text.token_starts[left + 1] != found.starts,
        "right": text.token_starts[right] != found.ends,
    }
    beside = (left, right, np.maximum(left - 1, opening), np.minimum(right + 1, closing))
    for side, tokens in zip(NEIGHBOURS, beside, strict=True):
        words = text.token_words[tokens]
        yield ROLES.index(side), found.phrase_ids, words
        tags = np.where(is_cut.get(side, False), 2 * size, words + size)
        yield ROLES.index(f"{side}_tag"), found.phrase_ids, tags
