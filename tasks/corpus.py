"""The stages that every flow starts with: from files to a searchable corpus."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.atomic import replacing
from mingci.corpus.characters import is_han
from mingci.corpus.files import CorpusFile
from mingci.corpus.readers import read_documents
from mingci.corpus.sentences import SENTENCES, split_sentences
from mingci.corpus.sharding import PIECES, cut_shards, pack_files
from mingci.corpus.text import TaggedText
from mingci.corpus.tokens import TOKENS, tokenise
from mingci.errors import MingciError
from mingci.search.shard import REPEATS, Shard, find_repeats
from mingci.store.keys import digest, file_digest
from mingci.store.outputs import Output, read_all
from mingci.store.workspace import Workspace
from mingci.tasks.stage import stage

INDEX = pa.schema(dict.fromkeys(["sentences", "tokens", "han_characters"], pa.int64()))
_SKIPPED = "skipped.json"


@dataclass(frozen=True)
class Pack:
    files: list[CorpusFile]
    key: str


def plan_packs(files: Sequence[CorpusFile], workspace: Workspace, flow: str) -> list[Pack]:
    """Keep to the packs of earlier runs where we can, first to those of the same flow."""
    by_id = {digest(file.name, file_digest(file.path)): file for file in files}
    own = workspace.manifests / f"{flow}.packs"
    plans = sorted(workspace.manifests.glob("[!.]*.packs"), key=lambda path: path != own)
    earlier = [pack for path in plans for pack in json.loads(path.read_bytes())]
    packs = pack_files({name: file.size for name, file in by_id.items()}, earlier)
    with replacing(own) as draft:
        draft.write_text(json.dumps(packs))
    return [Pack([by_id[name] for name in pack], digest(pack)) for pack in packs]


def skipped_documents(shards: Sequence[Output]) -> Counter[str]:
    folders = {shard.folder for shard in shards}
    return sum((Counter(json.loads((f / _SKIPPED).read_bytes())) for f in folders), Counter())


@stage(PIECES)
def documents(pack: Pack, folder: Path) -> Iterator[pa.Table]:
    skipped: Counter[str] = Counter()
    shards = cut_shards(read_documents(pack.files, skipped))
    yield next(shards, PIECES.empty_table())
    yield from shards
    (folder / _SKIPPED).write_text(json.dumps(skipped))


@stage(SENTENCES)
def sentences(documents: Output) -> pa.Table:
    return split_sentences(documents.read(["text"])["text"].to_pylist())


@stage(TOKENS)
def tokens(documents: Output, sentences: Output, user_words: list[str]) -> pa.Table:
    return tokenise(sentences.read(), documents.read(), user_words=user_words)


@stage(INDEX)
def index(sentences: Output, tokens: Output, folder: Path) -> pa.Table:
    text = TaggedText.from_tables(sentences.read(), tokens.read())
    Shard.build(text).save(folder)
    return pa.table([[sentences.rows], [tokens.rows], [is_han(text.codes).sum()]], schema=INDEX)


@stage(REPEATS, is_light=True)
def repeats(documents: list[Output], sentences: list[Output], index: list[Output]) -> pa.Table:
    sizes = read_all(index)
    if not pc.sum(sizes["sentences"]).as_py():
        raise MingciError("The corpus is empty; give --corpus files that hold text.")
    if not pc.sum(sizes["han_characters"]).as_py():
        raise MingciError("The corpus has no Chinese in it; give --corpus Chinese text.")
    # The copy in the first file by name counts, however the files happen to be packed.
    sources = read_all(documents, ["source"])["source"].combine_chunks().dictionary_encode()
    ranks = pc.rank(sources.dictionary).take(sources.indices).to_numpy()
    ranks_by_shard = np.split(ranks, np.cumsum([shard.rows for shard in documents])[:-1])
    tables = [shard.read(["document", "fingerprint"]) for shard in sentences]
    return find_repeats(
        [table["fingerprint"].to_numpy() for table in tables],
        [r[t["document"].to_numpy()] for r, t in zip(ranks_by_shard, tables, strict=True)],
    )
