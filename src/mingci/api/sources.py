"""Likely source words."""

import pyarrow as pa

from mingci.api.frames import Tabular
from mingci.api.workspace import Folder, open_workspace
from mingci.errors import MingciError
from mingci.metaphor.classifier import Classifier
from mingci.metaphor.full import FullModel
from mingci.metaphor.labels import LABELLED
from mingci.metaphor.sources import rank_sources
from mingci.search.saved import SavedCorpus


@Tabular
def sources(*, limit: int | None = None, workspace: Folder = None) -> pa.Table:
    """Head nouns by how likely they are to serve as source words: after a run, its corpus's."""
    if limit is not None and limit < 1:
        raise MingciError("Give a limit of 1 or more.")
    classifier = Classifier.of(open_workspace(workspace))
    model, run = classifier.model(), classifier.run
    labels = model.precedents.table() if isinstance(model, FullModel) else LABELLED.empty_table()
    corpus = SavedCorpus.of_run(classifier.workspace, run).open() if run else None
    return rank_sources(labels, corpus).slice(0, limit)
