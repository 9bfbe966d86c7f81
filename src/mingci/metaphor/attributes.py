"""Step 6: a source word's attributes, and whether its phrases share them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from mingci.arrays import Ints, spread
from mingci.metaphor.snippets import fetch_snippets, mentions
from mingci.search.backend import Backend
from mingci.search.local import LocalBackend
from mingci.search.patterns import Patterns

ATTRIBUTES = pa.schema([("source_word", pa.string()), ("attribute", pa.string())])
ATTRIBUTE_HITS = pa.schema(
    [
        ("phrase_id", pa.int32()),
        ("attribute", pa.string()),
        ("exact_hits", pa.int64()),
        # Of p的*c, which includes p的c. The same as `exact_hits` if the backend has no gaps.
        ("gap_hits", pa.int64()),
    ]
)

_MAX_ATTRIBUTES = 20
_MIN_SENTENCES = 2
_SAMPLE = 300
# 沙漠的面积 gives an attribute, and 沙漠很干燥 a value.
_LEADS = ("的", "很")


def mine_attributes(
    source_words: Sequence[str], backend: Backend, *, given: Mapping[str, Sequence[str]]
) -> pa.Table:
    """The nouns and adjectives that most often follow each source word, or those `given`."""
    unknown = [word for word in source_words if word not in given]
    queries = [word + lead for word in unknown for lead in _LEADS]
    snippets = fetch_snippets(queries, backend, limit=_SAMPLE)
    counts: Counter[tuple[int, str]] = Counter()
    for found in mentions(queries, snippets, backend):
        text = found.text
        tokens = text.token_at(found.ends)
        words = text.token_words[tokens]
        is_attribute = text.has_tag("n.*|vn|an|a") & text.has_form(r"\p{Han}{2,4}", words)
        keep = is_attribute[words] & (text.token_starts[tokens] == found.ends)
        heads = (found.phrase_ids[keep] // len(_LEADS)).tolist()
        counts.update(
            zip(heads, text.vocabulary["word"].take(words[keep]).to_pylist(), strict=True)
        )
    mined = defaultdict(list)
    frequent = (item for item in counts.items() if item[1] >= _MIN_SENTENCES)
    for (head, attribute), _ in sorted(frequent, key=lambda item: (-item[1], item[0])):
        mined[unknown[head]].append(attribute)
    rows = [
        {"source_word": word, "attribute": attribute}
        for word in source_words
        for attribute in given.get(word, mined[word][:_MAX_ATTRIBUTES])
    ]
    return pa.Table.from_pylist(rows, ATTRIBUTES)


def by_source_word(attributes: pa.Table) -> dict[str, list[str]]:
    grouped = defaultdict(list)
    for row in attributes.to_pylist():
        grouped[row["source_word"]].append(row["attribute"])
    return dict(grouped)


def count_attribute_hits(
    phrases: pa.Table, hits: Ints, attributes: pa.Table, backend: Backend
) -> pa.Table:
    """Ask p的c and p的*c, but only where the shorter queries p and p的 found something."""
    if isinstance(backend, LocalBackend):
        return _scan_attribute_hits(phrases, attributes, backend)
    of_head = by_source_word(attributes)
    heads, texts = phrases["source_word"].to_pylist(), phrases["phrase"].to_pylist()
    rows = [row for row in np.flatnonzero(hits).tolist() if heads[row] in of_head]
    has_owner = backend.counts([texts[row] + "的" for row in rows]) > 0
    owners = np.array(rows, np.int64)[has_owner].tolist()
    ids = np.array([row for row in owners for _ in of_head[heads[row]]], np.int64)
    lefts = [texts[row] + "的" for row in ids.tolist()]
    rights = [attribute for row in owners for attribute in of_head[heads[row]]]

    has_gaps = backend.capabilities.has_gaps
    gap = backend.gap_counts(lefts, rights) if has_gaps else np.zeros(len(ids), np.int64)
    asked = np.flatnonzero(gap) if has_gaps else np.arange(len(ids))
    exact = np.zeros(len(ids), np.int64)
    exact[asked] = backend.counts([lefts[row] + rights[row] for row in asked.tolist()])
    gap = np.maximum(gap, exact)
    return pa.table([ids, rights, exact, gap], schema=ATTRIBUTE_HITS).filter(gap > 0)


def _scan_attribute_hits(phrases: pa.Table, attributes: pa.Table, corpus: LocalBackend) -> pa.Table:
    """The corpus can say in one pass all that follows each p的, so it needs no list of queries."""
    left = Patterns([phrase + "的" for phrase in phrases["phrase"].to_pylist()])
    right = Patterns(attributes["attribute"].to_pylist())
    found = corpus.pairs(left, right)
    ids, rows = spread(*(found.lefts.searchsorted(left.ids, side) for side in ("left", "right")))
    columns = [
        ids,
        right.strings.take(found.rights[rows]),
        found.adjacent[rows],
        found.within_gap[rows],
    ]
    table = pa.table(columns, schema=ATTRIBUTE_HITS)
    table = table.append_column("source_word", phrases["source_word"].take(ids))
    ranked = attributes.append_column("rank", [np.arange(len(attributes))])
    table = table.join(ranked, ATTRIBUTES.names, join_type="inner", use_threads=False)
    table = table.sort_by([("phrase_id", "ascending"), ("rank", "ascending")])
    return table.select(ATTRIBUTE_HITS.names)
