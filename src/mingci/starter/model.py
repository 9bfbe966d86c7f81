"""Training the starter model and choosing the starter source words."""

from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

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

_MIN_METAPHORS = 5


def train_starter(corpus: LocalBackend, labels: pa.Table) -> FullModel:
    """The full method's networks and first judge. The second judge is for each run to train."""
    phrases = labels["phrase"].to_pylist()
    snippets = fetch_snippets(phrases, corpus, limit=Recipe.snippet_limit)
    contexts = Contexts.from_table(
        gather_contexts(mentions(phrases, snippets, corpus)), len(labels)
    )
    evidence = Evidence(parse(phrases, labels["source_word"].to_pylist()), contexts)
    evidence, labels = usable(evidence, labels)
    return FullModel.train(evidence, label_ids(labels["label"]), seed=0)


def choose_source_words(labels: pa.Table) -> list[str]:
    """Heads with a metaphor in labels.tsv, or with several in all the labels.

    The other files were mined for doubtful phrases, so a single metaphor there says little.
    """
    counts = Counter(
        labels.filter(pc.equal(labels["label"], "metaphor"))["source_word"].to_pylist()
    )
    frequent = {head for head, count in counts.items() if count >= _MIN_METAPHORS}
    return sorted(frequent.union(source_words_of(load_labels(RESOURCES / "labels.tsv"))))
