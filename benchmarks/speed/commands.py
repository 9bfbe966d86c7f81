"""Whole commands, as users call them."""

import os
import shutil
from pathlib import Path
from unittest import mock

import pandas as pd
from timing import Cost, command, large_workspace, new_phrases, python, show, texts, timed

import mingci
from mingci.flows.server import own_server

TAG_AND_SORT = """
import sys, pathlib, pyarrow.parquet as pq, rjieba, pydivsufsort
for file in pathlib.Path(sys.argv[1]).glob("*.parquet"):
    texts = pq.read_table(file)["text"].to_pylist()
    for text in texts:
        rjieba.tag(text)
    pydivsufsort.divsufsort(bytearray("\\n".join(texts).encode()))
"""
EMPTY_FLOW = """
import os, sys
os.environ.update(PREFECT_HOME=sys.argv[1], DO_NOT_TRACK="1", PREFECT_SERVER_ANALYTICS_ENABLED="0")
os.environ.update(PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS="120")
from prefect import flow
flow(name="empty")(lambda: None)()
"""
TAG = "import sys, rjieba\nfor line in open(sys.argv[1], encoding='utf-8'): rjieba.tag(line)"
BERT_SAMPLE = 1000


def runs(shared: Path, scratch: Path) -> None:
    corpus, workspace = shared / "corpus", scratch / "large"
    shutil.rmtree(workspace, ignore_errors=True)
    options = ["run", "--corpus", corpus, "--workspace", workspace]
    cold, peer = command(*options), python("-c", TAG_AND_SORT, corpus)
    show("cold run", cold, "rjieba.tag and pydivsufsort", peer)
    stages = mingci.status(workspace=workspace).set_index("stage")["seconds"]
    print("   ", stages.to_dict())

    (home := scratch / "prefect").mkdir(exist_ok=True)
    empty = python("-c", EMPTY_FLOW, home, repeats=3)
    show("cached run", command(*options, repeats=3), "an empty flow", empty)

    with own_server(home) as url, mock.patch.dict(os.environ, PREFECT_API_URL=url):
        empty = python("-c", EMPTY_FLOW, home, repeats=5)
        show("the same with a server up", command(*options, repeats=5), "an empty flow", empty)

    nights = []
    for opening in ("据悉", "据说", "其实"):
        added = scratch / f"{opening}.parquet"
        pd.DataFrame({"text": [opening + each for each in texts(shared, 2.38)]}).to_parquet(added)
        options += ["--corpus", added]
        nights.append(command(*options, "--reuse-model"))
    _, median, _ = sorted(nights, key=lambda cost: cost.seconds)
    show("--reuse-model after 1% more", median, "a cold run", cold)
    after = mingci.status(workspace=workspace).set_index("stage")["seconds"]
    print("   ", after.to_dict())
    show("its corpus stages", Cost(after[:"repeats"].sum()), "cold", Cost(stages[:"repeats"].sum()))

    phrases = pd.read_csv(shared / "benchmark/phrases.tsv", sep="\t", quoting=3)
    labels = scratch / "train.csv"
    phrases.query("split == 'train'").drop(columns="sentence").to_csv(labels, index=False)
    shutil.rmtree(own := scratch / "own-labels", ignore_errors=True)
    trained = command("run", "--corpus", corpus, "--labels", labels, "--workspace", own)
    show("cold run with --labels", trained, "rjieba.tag and pydivsufsort", peer)
    shutil.rmtree(own)


def lookups(shared: Path, scratch: Path) -> None:
    large, peer = (
        large_workspace(shared, scratch),
        python("-c", "import pandas, sklearn.svm", repeats=5),
    )
    for line, workspace in [
        ("classify 数据沼泽", scratch / "none"),
        ("classify 知识海洋", large),
        ("classify 高铁车票", large),
        ("search 沙漠的*温度", large),
        ("explain 知识海洋", large),
        ("measure 马", large),
        ("status", large),
    ]:
        cost = command(*line.split(), "--workspace", workspace, repeats=5)
        show(f"{line} ({workspace.name} workspace)", cost, "importing pandas and sklearn", peer)


def classify(shared: Path, scratch: Path) -> None:
    large, asked = large_workspace(shared, scratch), scratch / "phrases.csv"
    phrases = new_phrases(large, 100_000)
    pd.DataFrame({"phrase": phrases}).to_csv(asked, index=False)
    bert = Cost(bert_seconds(phrases[:BERT_SAMPLE]) * len(phrases) / BERT_SAMPLE)
    for workspace in (scratch / "none", large):
        cost = command("classify", "--input", asked, "--format", "csv", "--workspace", workspace)
        show(f"100,000 phrases ({workspace.name} workspace)", cost, "BERT, extrapolated,", bert)
    show(
        "the same from Python",
        timed(lambda: mingci.classify(phrases, workspace=scratch / "none"))[0],
    )


def bert_seconds(phrases: list[str]) -> float:
    import torch
    from transformers import AutoModel, AutoTokenizer

    name, phrases = "google-bert/bert-base-chinese", sorted(phrases, key=len)
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()

    @torch.inference_mode()
    def read() -> None:
        for start in range(0, len(phrases), 100):
            model(**tokenizer(phrases[start : start + 100], padding=True, return_tensors="pt"))

    return timed(read)[0].seconds


def annotate(shared: Path, scratch: Path) -> None:
    (file := scratch / "articles.txt").write_text("\n".join(texts(shared, 20)), "utf-8")
    cost = command("annotate", file, "--format", "jsonl", "--workspace", scratch / "none")
    show("annotate 20 MB", cost, "rjieba.tag", python("-c", TAG, file))
