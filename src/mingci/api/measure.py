"""Looking up measure words, and the concepts that they gave."""

import logging
from collections.abc import Iterator

import pyarrow as pa

from mingci.api.frames import Tabular
from mingci.api.workspace import Folder, open_workspace
from mingci.concepts.dictionary import load_dictionary, packaged_dictionary
from mingci.concepts.pairs import find_pairs, gather_pairs
from mingci.concepts.profiles import profile
from mingci.corpus.characters import normalise
from mingci.errors import MingciError
from mingci.search.saved import SavedCorpus
from mingci.store.outputs import Output
from mingci.store.records import manifest, manifests, no_run_yet
from mingci.store.workspace import Workspace

logger = logging.getLogger(__name__)

MAX_EXAMPLES = 30


@Tabular
def measure(word: str, *, limit: int = 20, examples: int = 1, workspace: Folder = None) -> pa.Table:
    """A noun's measure words, or a measure word's nouns, in the corpus of the latest run."""
    if not word.strip():
        raise MingciError("The word is empty; give a noun or a measure word, such as 鱼 or 条.")
    if limit < 1 or not 0 <= examples <= MAX_EXAMPLES:
        raise MingciError(f"Give a --limit of 1 or more, and --examples from 0 to {MAX_EXAMPLES}.")
    opened = open_workspace(workspace)
    saved, record = SavedCorpus.latest(opened), manifest(opened, "concepts")
    corpus = saved.open()
    pairs = gather_pairs(_pairs_by_shard(opened, saved), corpus.shards)
    dictionary = load_dictionary("full", record.inputs["measure_entries"] if record else ())
    [plain] = normalise([word.strip()])
    rows = profile(plain, pairs, corpus, dictionary, limit=limit, examples=examples)
    if not len(rows):
        logger.info("Neither the corpus nor the dictionary has %r in a pair.", word)
    return rows


@Tabular
def noun_concepts(*, workspace: Folder = None) -> pa.Table:
    """A row a noun of the last `concepts` run, with the name of its concept."""
    opened = open_workspace(workspace)
    if (record := manifest(opened, "concepts")) is None:
        raise no_run_yet(opened, "concepts")
    nouns, tree = (record.outputs(opened, name)[0].read() for name in ("concepts", "concept_tree"))
    return nouns.add_column(2, "concept", tree["name"].take(nouns["cluster"]))


def _pairs_by_shard(workspace: Workspace, corpus: SavedCorpus) -> Iterator[pa.Table]:
    """Those that a flow saved. A shard that was only indexed is searched now."""
    saved: dict[str, Output] = {}
    for record in manifests(workspace):
        shards, pairs = (record.outputs(workspace, name) for name in ("index", "measure_pairs"))
        saved.update(zip((shard.key for shard in shards), pairs, strict=False))
    for output, shard in zip(corpus.index, corpus.open().shards, strict=True):
        if output.key in saved:
            yield saved[output.key].read()
        else:
            yield find_pairs(shard.text, packaged_dictionary())
