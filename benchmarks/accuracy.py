"""Metaphor accuracy, measured through `mingci run` and `mingci classify`.

    python benchmarks/accuracy.py SHARED [PART]... [--scratch DIR]

paper, full   a run on the whole corpus, trained on the train split, scored on dev
seen          after `full`: ten-fold cross-validation by phrase inside the train split
recipe        the starter recipe less the dev source words, scored on dev with no corpus
starter       the shipped model on phrases and sentences that it never saw, alone and after a run
opensearch    only if named: the default corpus on the server at MINGCI_TEST_OPENSEARCH_URL
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest import mock

import pandas as pd
import pyarrow as pa
from sklearn.metrics import brier_score_loss, f1_score

import mingci
from mingci.evaluation.experiments import Experiment, predict
from mingci.evaluation.metrics import score_label, valid_rows
from mingci.metaphor import senses
from mingci.metaphor.asked import prepare_asked
from mingci.metaphor.features import Evidence
from mingci.metaphor.labels import load_labels
from mingci.metaphor.parsing import parse
from mingci.metaphor.saved import SavedEvidence, labelled_evidence
from mingci.search.saved import SavedCorpus
from mingci.starter.labels import training_labels
from mingci.starter.model import train_starter
from mingci.store.records import manifest
from mingci.store.workspace import Workspace

HERE = Path(__file__).parent
KEY = ["phrase", "source_word"]


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)


def command(*arguments: object) -> None:
    line = [sys.executable, "-m", "mingci", *map(str, arguments)]
    subprocess.run(line, check=True, stdout=sys.stderr)


def classify(phrases: pd.DataFrame, workspace: Path) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        asked, answers = Path(folder, "in.parquet"), Path(folder, "out.parquet")
        phrases.to_parquet(asked, index=False)
        command("classify", "--input", asked, "--output", answers, "--workspace", workspace)
        return pd.read_parquet(answers)


def report(name: str, labelled: pd.DataFrame, verdicts: pd.DataFrame) -> None:
    truth, said = labelled["label"].to_numpy(), verdicts["label"].to_numpy()
    valid, certain = truth != "invalid", verdicts["is_certain"].to_numpy()

    def f1(label: str, rows: object = slice(None)) -> float:
        return f1_score(truth[rows] == label, said[rows] == label, zero_division=0)

    print(
        f"{name}: F1 {f1('metaphor', valid):.3f}; with invalid rows {f1('metaphor'):.3f}; "
        f"name {f1('name'):.3f}; invalid {f1('invalid'):.3f}; "
        f"certain {certain.mean():.1%}, of which right {(truth == said)[certain].mean():.1%}; "
        f"Brier {brier_score_loss(truth == 'metaphor', verdicts['score']):.3f}",
        flush=True,
    )


def splits(shared: Path, scratch: Path) -> pd.DataFrame:
    """Write train.tsv, and return dev."""
    phrases = read(shared / "benchmark/phrases.tsv")
    train, dev = (phrases[phrases["split"] == split] for split in ("train", "dev"))
    train[[*KEY, "label"]].to_csv(scratch / "train.tsv", sep="\t", index=False)
    return dev


def report_less_senses(dev: pd.DataFrame, judge: Callable[[], pd.DataFrame]) -> None:
    """How much the verdicts owe to the sense dictionary's entries for dev's source words."""
    asked = prepare_asked(pa.Table.from_pandas(dev[KEY])).to_pydict()
    parts = parse(asked["phrase"], asked["source_word"]).to_pandas()
    modifiers = parts.groupby("source_word")["modifier"].agg(set).to_dict()
    entries = senses.load_senses().to_pandas()
    struck = entries.copy()
    for name in entries.columns[1:]:
        struck[name] = [
            " ".join(word for word in cell.split() if word not in modifiers.get(noun, ()))
            for noun, cell in zip(entries["noun"], entries[name], strict=True)
        ]
    for name, kept in {
        "dev's phrases struck from the dictionary": struck,
        "dev's source words struck from it": entries[~entries["noun"].isin(list(modifiers))],
    }.items():
        table = pa.Table.from_pandas(kept, senses.load_senses().schema, preserve_index=False)
        with mock.patch.object(senses, "load_senses", return_value=table):
            report(f"  {name}", dev, judge())


def trained(method: str, shared: Path, scratch: Path) -> None:
    dev, labels, workspace = splits(shared, scratch), scratch / "train.tsv", scratch / "large"
    options = ["--labels", labels, "--method", method, "--workspace", workspace]
    command("run", "--corpus", shared / "corpus", *options)
    report(f"{method}, dev", dev, classify(dev[KEY], workspace))
    if method == "full":
        report_less_senses(dev, lambda: mingci.classify(dev[KEY], workspace=workspace))


def seen(shared: Path, scratch: Path) -> None:
    """One of the experiments of `mingci evaluate`, on the evidence that `full` has gathered."""
    workspace = Workspace.open(scratch / "large")
    run = manifest(workspace, "run")
    stages = (run.outputs(workspace, stage) for stage in ("phrases", "contexts", "features"))
    labelled = labelled_evidence(
        list(map(SavedEvidence, *stages)), load_labels(scratch / "train.tsv")
    )
    predictions = predict(Experiment("full", "all", "seen"), *labelled, folds=10, seed=0)
    print("full, seen source words:", score_label(valid_rows(predictions)), flush=True)


def opensearch(shared: Path, scratch: Path) -> None:
    dev = splits(shared, scratch)
    remote = ["--backend", "opensearch", "--backend-url", os.environ["MINGCI_TEST_OPENSEARCH_URL"]]
    workspace = scratch / "backends"
    command("index", *remote, "--workspace", workspace)
    for name, options in (("local", []), ("OpenSearch", remote)):
        command("run", "--labels", scratch / "train.tsv", *options, "--workspace", workspace)
        report(f"{name}, default corpus, dev", dev, classify(dev[KEY], workspace))


def recipe(shared: Path, scratch: Path) -> None:
    dev = splits(shared, scratch)
    asked = prepare_asked(pa.Table.from_pandas(dev[KEY])).to_pydict()
    labels, dev_heads = training_labels(), set(asked["source_word"])
    labels = labels.filter([head not in dev_heads for head in labels["source_word"].to_pylist()])
    run = mingci.index(corpus=shared / "corpus", workspace=scratch / "large")
    model = train_starter(SavedCorpus.of_run(Workspace.open(scratch / "large"), run).open(), labels)
    evidence = Evidence(parse(asked["phrase"], asked["source_word"]))
    report("starter recipe, dev, no corpus", dev, model.judge(evidence).to_pandas())
    report_less_senses(dev, lambda: model.judge(evidence).to_pandas())


def starter(shared: Path, scratch: Path) -> None:
    fresh, none = read(HERE / "fresh-phrases.tsv"), scratch / "none"
    report("starter, fresh phrases", fresh, classify(fresh[KEY], none))
    report("starter, fresh phrases, heads not given", fresh, classify(fresh[["phrase"]], none))
    studied = read(HERE / "studied-phrases.tsv")
    report("starter, studied phrases", studied, classify(studied[KEY], none))
    for name, corpus in (("default", []), ("25 MB", [shared / "corpus/magazine_features.parquet"])):
        mingci.run(corpus=corpus, workspace=scratch / "small")
        report(f"run on the {name} corpus", fresh, classify(fresh[KEY], scratch / "small"))

    cmre = read(shared / "benchmark/cmre-metaphors.tsv")
    is_new = ~cmre["phrase"].isin(training_labels()["phrase"].to_pylist())
    for columns in (KEY, [*KEY, "sentence"]):
        found = classify(cmre[columns], none)["label"] == "metaphor"
        print(f"CMRE recall from {columns}: {found.mean():.3f}; {found[is_new].mean():.3f} if new")

    pairs = read(HERE / "sentence-pairs.tsv")
    verdicts = classify(pairs[[*KEY, "sentence"]], none)
    is_right = (verdicts["label"] == pairs["label"]).to_numpy().reshape(-1, 2)
    metaphor, literal = verdicts["score"].to_numpy().reshape(-1, 2).T
    print(
        f"sentence pairs: sentences right {is_right.mean():.2f}; both right "
        f"{is_right.all(axis=1).mean():.2f}; ranked right {(metaphor > literal).mean():.2f}"
    )


PARTS = {
    "paper": partial(trained, "paper"),
    "full": partial(trained, "full"),
    "seen": seen,
    "recipe": recipe,
    "starter": starter,
    "opensearch": opensearch,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("shared", type=Path)
    parser.add_argument("parts", nargs="*", default=list(PARTS)[:-1])
    parser.add_argument("--scratch", type=Path, help="keep the workspaces here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = arguments.scratch or Path(folder)
        scratch.mkdir(parents=True, exist_ok=True)
        for part in arguments.parts:
            PARTS[part](arguments.shared, scratch)


if __name__ == "__main__":
    main()
