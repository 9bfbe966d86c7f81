"""Training the starter model."""

import numpy as np
import pyarrow as pa

from mingci.metaphor.contexts import Contexts, gather_contexts
from mingci.metaphor.features import Evidence
from mingci.metaphor.full import FullModel
from mingci.metaphor.labels import label_ids
from mingci.metaphor.parsing import parse
from mingci.metaphor.snippets import fetch_snippets, mentions
from mingci.metaphor.training import usable
from mingci.search.local import LocalBackend
from mingci.settings import Settings

# Most labels were picked for being doubtful, and count once.
_TYPICAL_REPEATS, _SENTENCE_REPEATS = 2, 3


def train_starter(corpus: LocalBackend, labels: pa.Table) -> FullModel:
    """The full method's networks. Its judge is for each run to train."""
    evidence, labels = usable(_evidence_in(corpus, labels), labels)
    typical, has_sentence = labels["is_typical"].to_numpy(), labels["sentence"].to_numpy() != ""
    repeats = np.select([typical, has_sentence], [_TYPICAL_REPEATS, _SENTENCE_REPEATS], 1)
    ids = label_ids(labels["label"])
    return FullModel.train(evidence, ids, seed=0, repeats=repeats, typical=typical)


def _evidence_in(corpus: LocalBackend, labels: pa.Table) -> Evidence:
    """Each labelled phrase's parts and contexts."""
    phrases = labels["phrase"].to_pylist()
    snippets = fetch_snippets(phrases, corpus, limit=Settings.snippet_limit)
    contexts = gather_contexts(mentions(phrases, snippets, corpus))
    parts = parse(phrases, labels["source_word"].to_pylist())
    return Evidence(parts, Contexts.from_table(contexts, len(labels)))
