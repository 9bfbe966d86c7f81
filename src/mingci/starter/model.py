"""Training the starter model and choosing the starter source words."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.lexicon import load_lexicon
from mingci.metaphor.contexts import Contexts, gather_contexts
from mingci.metaphor.evidence import Recipe
from mingci.metaphor.features import Evidence
from mingci.metaphor.full import FullModel
from mingci.metaphor.labels import label_ids, load_labels, source_words_of
from mingci.metaphor.parsing import parse
from mingci.metaphor.snippets import fetch_snippets, mentions
from mingci.metaphor.training import usable
from mingci.resources import RESOURCES
from mingci.search.local import LocalBackend

_MIN_METAPHORS = 3
_REPEATS = 3
"""The mined labels were picked for being doubtful, so the others, which are typical, count more."""


def train_starter(corpus: LocalBackend, labels: pa.Table) -> FullModel:
    """The full method's networks and first judge. The second judge is for each run to train."""
    phrases = labels["phrase"].to_pylist()
    snippets = fetch_snippets(phrases, corpus, limit=Recipe.snippet_limit)
    contexts = Contexts.from_table(
        gather_contexts(mentions(phrases, snippets, corpus)), len(labels)
    )
    evidence = Evidence(parse(phrases, labels["source_word"].to_pylist()), contexts)
    evidence, labels = usable(evidence, labels)
    mined = load_labels(RESOURCES / "labels-mined.tsv")["phrase"].combine_chunks()
    repeats = np.where(pc.is_in(labels["phrase"], mined), 1, _REPEATS)
    return FullModel.train(evidence, label_ids(labels["label"]), seed=0, repeats=repeats)


def choose_source_words(labels: pa.Table) -> list[str]:
    """Heads with a metaphor in labels.tsv, and concrete nouns with several in all the labels.

    The mined labels are of doubtful phrases, so a single metaphor there says little.
    """
    metaphors = labels.filter(pc.equal(labels["label"], "metaphor"))["source_word"].to_pylist()
    frequent = {head for head, count in Counter(metaphors).items() if count >= _MIN_METAPHORS}
    listed = source_words_of(load_labels(RESOURCES / "labels.tsv"))
    return sorted({*listed, *filter(load_lexicon().is_concrete, frequent)})
