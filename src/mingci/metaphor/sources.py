"""Which nouns serve as source words. The paper's authors chose theirs by hand."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.lexicon import CLASSES, TRAITS, load_lexicon
from mingci.metaphor.labels import label_ids
from mingci.metaphor.verdicts import INVALID, METAPHOR
from mingci.search.local import LocalBackend

_PRIOR_PHRASES = 4
_NOT_NOUNS = [CLASSES.index(name) for name in ("name", "placename", "other")]


def rank_sources(labels: pa.Table, corpus: LocalBackend | None = None) -> pa.Table:
    """Nouns by the expected share of metaphors among their phrases, the likeliest first.

    The lexicon's rating is the prior, and labelled phrases update it. With a corpus, only its
    nouns are ranked, and `count` is theirs; otherwise it is that of the reference corpus.
    """
    lexicon = load_lexicon()
    words = pa.array(lexicon.words)
    counts = lexicon.counts.astype(np.int64)
    if corpus:
        counts[:] = 0
        for shard in corpus.shards:
            rows = pc.index_in(shard.text.vocabulary["word"], words).fill_null(-1).to_numpy()
            np.add.at(counts, rows[rows >= 0], np.bincount(shard.text.token_words)[rows >= 0])
    heads, ids = lexicon.find(labels["source_word"].to_pylist()), label_ids(labels["label"])
    labelled, metaphors = (
        np.bincount(heads[(heads >= 0) & keep], minlength=len(words))
        for keep in (ids != INVALID, ids == METAPHOR)
    )
    # Ratings run from 0 to 9, and overstate the share in the middle of that range.
    prior = np.minimum(lexicon.traits[:, TRAITS.index("figurative")].astype(float) / 9, 1) ** 1.6
    scores = (metaphors + _PRIOR_PHRASES * 0.95 * prior) / (labelled + _PRIOR_PHRASES)
    table = pa.table(
        {
            "source_word": words,
            "score": scores.round(3),
            "class": pa.array(CLASSES).take(lexicon.classes),
            "count": counts,
            "labelled": labelled,
            "metaphors": metaphors,
        }
    )
    is_noun = ~np.isin(lexicon.classes, _NOT_NOUNS) & (counts > 0)
    is_han = pc.match_substring_regex(words, r"^\p{Han}+$").to_numpy(zero_copy_only=False)
    return table.filter(is_noun & is_han).sort_by(
        [("score", "descending"), ("count", "descending")]
    )
