"""Noun concepts: accuracy, the recall of pairs, and the clustering beside scikit-learn's.

python benchmarks/concepts.py {accuracy,pairs,clustering} SHARED_FOLDER [--workspace DIR]
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from sklearn.cluster import BisectingKMeans, KMeans
from threadpoolctl import threadpool_limits

import mingci
from mingci.arrays import Floats
from mingci.concepts.bisection import RepeatedBisection, criterion
from mingci.concepts.counts import count_pairs, with_compounds
from mingci.concepts.dictionary import Dictionary, cedict, packaged_dictionary
from mingci.concepts.evaluation import confuse, score
from mingci.concepts.pairs import find_pairs, gather_pairs
from mingci.concepts.vectors import full_blocks, join_blocks
from mingci.concepts.weights import weigh, weight_matrix
from mingci.corpus.files import default_corpus, find_files
from mingci.corpus.readers import read_documents
from mingci.corpus.sentences import split_sentences
from mingci.corpus.text import TaggedText
from mingci.corpus.tokens import tokenise
from mingci.search.local import LocalBackend
from mingci.search.saved import SavedCorpus
from mingci.store.workspace import Workspace
from mingci.tables.inputs import read_nouns

SEEDS = range(5)
CLASSES = 11
OF_CORPUS = ("measure words", "near", "wide")


def accuracy(shared: Path, workspace: Path) -> None:
    corpus = open_corpus(shared, workspace)
    pairs, bare_pairs = pairs_of(corpus, packaged_dictionary()), pairs_of(corpus, cedict())
    for name in ("random", "frequent"):
        table = read_nouns(shared / "benchmark" / f"nouns-{name}.tsv").to_pydict()
        for system, vectors, refine in systems(table["noun"], corpus, pairs, bare_pairs):
            scores = []
            for seed in SEEDS:
                model = RepeatedBisection(CLASSES, refine=refine, random_state=seed).fit(vectors)
                clusters = [None if label < 0 else label for label in model.labels_.tolist()]
                scores += score(confuse(clusters, table["class"])).to_pylist()
            right, f = (np.array([row[key] for row in scores]) for key in ("accuracy", "f"))
            print(f"{name:9}{system:52}{right.mean():.3f} ± {right.std():.3f}  F {f.mean():.3f}")


def systems(
    nouns: list[str], corpus: LocalBackend, pairs: pa.Table, bare_pairs: pa.Table
) -> Iterator[tuple[str, Floats, str | None]]:
    def weights(found: pa.Table, dictionary: Dictionary, method: str) -> pa.Table:
        return weigh(count_pairs(with_compounds(found, nouns), dictionary), nouns, method=method)

    paper = weight_matrix(weights(pairs, cedict(), "paper"), nouns)[0]
    yield "paper, without the k-way refinement", paper, None
    yield "paper", paper, "rows"
    bare = weight_matrix(weights(bare_pairs, cedict(), "paper"), nouns)[0]
    yield "paper, pairs found with CC-CEDICT alone", bare, "rows"

    blocks = full_blocks(weights(pairs, packaged_dictionary(), "full"), nouns, corpus)
    bare = weight_matrix(weights(bare_pairs, cedict(), "full"), nouns)[0]
    of_corpus = {name: blocks[name] for name in OF_CORPUS}
    for system, chosen in {
        "back-off to the last character": {"measure words": bare},
        "+ context words (nothing from the package)": of_corpus | {"measure words": bare},
        "+ the model-labelled measure words": of_corpus,
        "+ the lexicon's corpus vectors": of_corpus | {n: blocks[n] for n in ("position", "topic")},
        "+ the lexicon's BERT vectors = full": blocks,
        "full, without measure words": {n: b for n, b in blocks.items() if n != "measure words"},
    }.items():
        yield system, join_blocks(chosen), "clusters"


def pair_recall() -> None:
    """The People's Daily as raw text, against what its tags give."""
    files, _ = find_files(default_corpus()[:1])
    documents = pa.concat_tables(read_documents(files, Counter()))
    sentences = split_sentences(documents["text"].to_pylist())
    tagged, raw = (
        find_pairs(TaggedText.from_tables(sentences, tokens), packaged_dictionary()).to_pylist()
        for tokens in (tokenise(sentences, documents), tokenise(sentences))
    )
    print(f"{len(tagged):,} pairs in the tagged text, {len(raw):,} in the raw")
    # The tagged text cuts finer: 电子 计算机 where jieba has 电子计算机.
    for name, length in (("the same noun", 0), ("a noun with the same last character", 1)):
        wanted, found = (
            Counter((row["sentence"], row["measure_word"], row["noun"][-length:]) for row in rows)
            for rows in (tagged, raw)
        )
        print(f"recall of {name}: {(wanted & found).total() / wanted.total():.3f}")


def clustering(shared: Path, workspace: Path) -> None:
    """On one thread, with ten starts each."""
    corpus = open_corpus(shared, workspace)
    pairs = pairs_of(corpus, packaged_dictionary())
    commonest = [noun for noun, _ in Counter(pairs["noun"].to_pylist()).most_common(20_000)]
    listed = read_nouns(shared / "benchmark" / "nouns-random.tsv")["noun"].to_pylist()
    for nouns, count in ((listed, CLASSES), (commonest, 200)):
        paper = weigh(count_pairs(pairs, cedict()), nouns, method="paper")
        full = weigh(count_pairs(pairs, packaged_dictionary()), nouns, method="full")
        for method, vectors in (
            ("paper", weight_matrix(paper, nouns)[0]),
            ("full", join_blocks(full_blocks(full, nouns, corpus))),
        ):
            rows = vectors[vectors.any(axis=1)].astype(np.float32)
            for model in (
                RepeatedBisection(count, refine=None, random_state=0),
                RepeatedBisection(count, refine="rows", random_state=0),
                RepeatedBisection(count, random_state=0),
                BisectingKMeans(count, n_init=10, random_state=0),
                KMeans(count, n_init=10, random_state=0),
            ):
                started = time.process_time()
                with threadpool_limits(1):
                    labels = model.fit(rows).labels_
                seconds = time.process_time() - started
                name = f"{type(model).__name__} {getattr(model, 'refine', '')}"
                value = criterion(rows, labels)
                print(f"{method:6}{rows.shape!s:14}{name:28}I2 {value:9.1f}{seconds:8.2f} s")


def open_corpus(shared: Path, workspace: Path) -> LocalBackend:
    record = mingci.find_concepts(corpus=[shared / "corpus"], workspace=workspace)
    return SavedCorpus.of_run(Workspace.open(workspace), record).open()


def pairs_of(corpus: LocalBackend, dictionary: Dictionary) -> pa.Table:
    return gather_pairs((find_pairs(s.text, dictionary) for s in corpus.shards), corpus.shards)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=["accuracy", "pairs", "clustering"])
    parser.add_argument("shared", type=Path, help="the folder with corpus/ and benchmark/")
    parser.add_argument("--workspace", type=Path, default=Path("data/workspace/benchmark"))
    arguments = parser.parse_args()
    if arguments.benchmark == "pairs":
        pair_recall()
    else:
        run = accuracy if arguments.benchmark == "accuracy" else clustering
        run(arguments.shared, arguments.workspace)
