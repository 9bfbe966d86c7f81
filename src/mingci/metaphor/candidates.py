"""Step 1: mining N+N, A+N and N的N phrases that end in a source word, and marked similes."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.arrays import Ints, starts_run
from mingci.corpus.characters import is_han
from mingci.corpus.text import TaggedText
from mingci.metaphor.parsing import head_within
from mingci.search.backend import Backend
from mingci.search.patterns import Patterns
from mingci.search.shard import Shard
from mingci.search.suffixes import Locator

CANDIDATES = pa.schema(
    [
        ("phrase", pa.string()),
        ("source_word", pa.string()),
        ("written", pa.string()),
        ("occurrences", pa.int64()),
    ]
)

# Generous, because jieba calls 知识 and 就业 verbs. The model says which finds are invalid.
_MODIFIER_TAGS = "[nN].*|v|vn|a|an|b|j|l|s|t|z|eng"
_SIMILE_MARKS = Patterns(["般", "般的", "一般的", "一样的", "似的", "样"])
_WORD = r"[\p{Han}A-Za-z]"
_GRAMMATICAL = "是|有|说|要|会|能|来|去|到|时|人|上|下|中|多|少|好"


def mine(shard: Shard, source_words: Sequence[str], *, owners: pa.Array | None = None) -> pa.Table:
    """Each phrase and spelling in a shard, with its number of occurrences.

    With `owners`, each sentence is mined for that one source word only.
    """
    text, heads = shard.text, Patterns(source_words)
    head, at = shard.locate(Locator(heads))
    if owners is not None:
        is_owned = pc.index_in(owners, heads.strings).to_numpy()[text.sentence_at(at)] == head
        head, at = head[is_owned], at[is_owned]
    start, end, head = candidate_spans(text, heads, head, at)
    columns = [
        text.strings(start, end),
        heads.strings.take(head).cast(pa.string()),
        text.strings(start, end, as_written=True),
        np.ones(len(head), np.int64),
    ]
    return _add_up(pa.table(columns, schema=CANDIDATES))


def candidate_spans(
    text: TaggedText, heads: Patterns, head: Ints, at: Ints
) -> tuple[Ints, Ints, Ints]:
    """The phrases around these matches of source words, as (start, end, source word)."""
    end = at + heads.lengths[head]
    similes = _similes(text, head, at, end)
    ends_token = text.token_starts[text.token_at(end)] == end
    head, at, end = head[ends_token], at[ends_token], end[ends_token]

    token = text.token_at(at)
    own = text.token_starts[token]
    last, before = (text.token_words[np.maximum(token - back, 0)] for back in (1, 2))
    has_form = partial(text.has_form, among=np.append(last, before))
    is_content = text.has_tag(_MODIFIER_TAGS)
    is_word = is_content & has_form(_WORD + "{2,8}") | has_form("[东南西北]+[方部]")
    is_character = has_form(r"\p{Han}") & ~has_form(_GRAMMATICAL)
    is_short = is_character & is_content
    is_adjective = is_character & text.has_tag("a")
    is_suffix = is_character & text.has_tag("n|[nN]g|k")
    is_link = has_form("的|之")

    # The tagger may take modifier and head for one word. 朋友圈 ends in 圈, but 统一战线 in 战线.
    is_inside = (at - own >= 2) & is_han(text.codes[own])
    words, ids = np.unique(text.token_words[token[is_inside]], return_inverse=True)
    least = [len(head_within(word)) for word in text.vocabulary["word"].take(words).to_pylist()]
    is_inside[is_inside] = heads.lengths[head[is_inside]] >= np.array(least, int)[ids]
    is_alone = own == at
    steps_back = np.select(
        [
            is_inside,
            is_alone & is_word[last],
            is_alone & is_link[last] & (is_word | is_short)[before],
            # 工业/化/步伐
            is_alone & is_suffix[last] & is_word[before],
            is_alone & is_adjective[last] & (heads.lengths[head] > 1),
        ],
        [0, 1, 2, 2, 1],
        -1,
    )
    keep = steps_back >= 0
    start, end, head = text.token_starts[(token - steps_back)[keep]], end[keep], head[keep]
    start, end, head = map(np.append, (start, end, head), similes)
    return start, end, head


def mine_results(backend: Backend, source_words: Sequence[str], *, limit: int) -> pa.Table:
    """As the paper does: from the snippets that a search for each source word returns."""
    snippets = backend.snippets(source_words, limit=limit)
    owners = [word for word, found in zip(source_words, snippets, strict=True) for _ in found]
    text = TaggedText.from_sentences([each for found in snippets for each in found])
    return mine(Shard.build(text), source_words, owners=pa.array(owners, pa.string()))


def merge(tables: Sequence[pa.Table]) -> pa.Table:
    """A row for each phrase and source word, in its commonest spelling."""
    table = _add_up(pa.concat_tables([CANDIDATES.empty_table(), *tables]))
    order = [("source_word", "ascending"), ("phrase", "ascending"), ("occurrences", "descending")]
    table = table.sort_by([*order, ("written", "ascending")])
    keys = (pc.dictionary_encode(table[name]).combine_chunks() for name in CANDIDATES.names[:2])
    firsts = np.flatnonzero(starts_run(*(key.indices.to_numpy() for key in keys)))
    totals = np.add.reduceat(table["occurrences"].to_numpy(), firsts)
    return table.take(firsts).set_column(3, "occurrences", pa.array(totals, pa.int64()))


def _similes(text: TaggedText, head: Ints, at: Ints, end: Ints) -> tuple[Ints, Ints, Ints]:
    """Where the source word comes first, as in 钢铁般的意志: (start, end, source word)."""
    rows, marks = _SIMILE_MARKS.forwards.match(text.codes, end)
    noun_at = end[rows] + _SIMILE_MARKS.lengths[marks]
    noun = text.token_at(noun_at)
    words = text.token_words[noun]
    is_noun = text.has_tag("n|vn|an") & text.has_form(r"\p{Han}{2,4}", words)
    keep = (text.token_starts[noun] == noun_at) & is_noun[words]
    keep &= text.token_starts[text.token_at(at[rows])] == at[rows]
    return at[rows[keep]], text.token_starts[noun[keep] + 1], head[rows[keep]]


def _add_up(table: pa.Table) -> pa.Table:
    grouped = table.group_by(CANDIDATES.names[:3], use_threads=False)
    return grouped.aggregate([("occurrences", "sum")]).rename_columns(CANDIDATES.names)
