"""The metaphors of running text."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.api.frames import Tabular
from mingci.api.workspace import open_workspace
from mingci.arrays import Ints
from mingci.corpus.characters import normalise
from mingci.corpus.documents import DOCUMENTS
from mingci.corpus.files import find_files
from mingci.corpus.readers import read_documents
from mingci.metaphor.annotation import ANNOTATIONS, Annotator
from mingci.metaphor.classifier import Classifier
from mingci.metaphor.findings import Findings
from mingci.metaphor.labels import starter_source_words
from mingci.settings import Settings, load_settings
from mingci.tables.inputs import read_words

logger = logging.getLogger(__name__)

Text = str | Path | Sequence[Path]


@Tabular
def annotate(text: Text, *, with_all_labels: bool = False, **options: Any) -> pa.Table:
    """Each metaphor of a string, or of the Paths of files and folders, judged in its sentence.

    `with_all_labels` keeps the phrases of every label. Of the settings, it reads `workspace`,
    `sources` and `user_dictionary`.
    """
    shards = _annotated(text, with_all_labels, load_settings(**options))
    return pa.concat_tables([ANNOTATIONS.empty_table(), *(table for _, table, _ in shards)])


def highlight(text: Text, *, with_all_labels: bool = False, **options: Any) -> str:
    """An HTML page of the whole text, with what `annotate` finds marked."""
    from mingci.report.annotated import annotated_page

    return annotated_page(_annotated(text, with_all_labels, load_settings(**options)))


def _annotated(
    text: Text, with_all_labels: bool, settings: Settings
) -> Iterator[tuple[pa.Table, pa.Table, Ints]]:
    workspace = open_workspace(settings.workspace)
    skipped: Counter[str] = Counter()
    if isinstance(text, str):
        # Half of a surrogate pair becomes one ?, so that offsets hold.
        row = {"source": "", "id": "", "text": text.encode(errors="replace").decode()}
        documents = iter([pa.Table.from_pylist([row], DOCUMENTS)])
    else:
        paths = [text] if isinstance(text, Path) else list(map(Path, text))
        files, skipped = find_files(paths, exclude=workspace.root)
        documents = read_documents(files, skipped)
    classifier = Classifier.of(workspace)
    dictionary = settings.user_dictionary
    user_words = read_words(dictionary) if dictionary else classifier.user_words
    annotator = Annotator(classifier, _source_words(classifier, settings), user_words=user_words)
    for pieces, (table, rows) in annotator.annotate_all(documents):
        kept = np.flatnonzero(pc.equal(table["label"], "metaphor").to_numpy() | with_all_labels)
        yield pieces, table.take(kept), rows[kept]
    for reason, count in (+skipped).items():
        logger.info("Skipped, %s: %s", reason, f"{count:,}")


def _source_words(classifier: Classifier, settings: Settings) -> list[str]:
    if settings.sources:
        return normalise(read_words(settings.sources))
    if classifier.run is None:
        return starter_source_words()
    judged = Findings(classifier.workspace, classifier.run).read(
        "verdicts", "normalised_source_word"
    )
    return [*starter_source_words(), *judged.column(0).unique().to_pylist()]
