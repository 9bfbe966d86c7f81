"""How time grows with the corpus, and memory on extreme inputs."""

import itertools
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from timing import Cost, command, large_workspace, new_phrases, show, texts

import mingci
from mingci.corpus import characters
from mingci.lexicon import load_lexicon


def cold_run(scratch: Path, *options: object) -> tuple[Cost, pd.Series]:
    """Its cost, and each stage's seconds."""
    workspace = scratch / "cold"
    shutil.rmtree(workspace, ignore_errors=True)
    cost = command("run", *options, "--workspace", workspace)
    seconds = mingci.status(workspace=workspace).set_index("stage")["seconds"]
    shutil.rmtree(workspace)
    return cost, seconds


def growth(shared: Path, scratch: Path) -> None:
    """On one worker, since a small corpus has too few shards to keep two busy."""
    sample = texts(shared, 25)
    pd.DataFrame({"text": sample}).to_parquet(file := scratch / "25.parquet")
    small, large = (
        cold_run(scratch, "--corpus", corpus, "--workers", 1)[1]
        for corpus in (file, shared / "corpus")
    )
    table = pd.DataFrame(
        {"25 MB": small, "238 MB": large, "growth / input's": large / small / (238 / 25)}
    )
    print(table.round(2).to_string())

    (folder := scratch / "files").mkdir(exist_ok=True)
    articles = ["\n".join(sample[start::10_000]) for start in range(10_000)]
    for number, article in enumerate(articles):
        (folder / f"{number}.txt").write_text(article, "utf-8")
    (whole := scratch / "whole.txt").write_text("\n".join(articles), "utf-8")
    many, one = (cold_run(scratch, "--corpus", corpus)[0] for corpus in (folder, whole))
    show("10,000 files", many, "one file", one)


def limits(shared: Path, scratch: Path) -> None:
    asked = scratch / "million.csv"
    phrases = new_phrases(large_workspace(shared, scratch), 1_000_000)
    pd.DataFrame({"phrase": phrases}).to_csv(asked, index=False)
    options = ["--input", asked, "--format", "csv", "--workspace", scratch / "none"]
    show(f"classify {len(phrases):,} rows", command("classify", *options))

    every = texts(shared)
    codes = characters.encode("".join(every))
    han = characters.decode(codes[characters.is_han(codes)])
    (line := scratch / "line.txt").write_text((han + han)[:66_700_000], "utf-8")
    show("a 200 MB line with no punctuation", cold_run(scratch, "--corpus", line)[0])

    lexicon = load_lexicon()
    nouns = [word for word in lexicon.words if len(word) == 2 and lexicon.is_noun(word)]
    modifiers = itertools.product(["", "的", "之", "化", "界"], nouns)
    contexts = np.random.default_rng(0).choice(nouns[:3000], (len(nouns) * 5, 8))
    sentences = [
        f"{n}{link}海洋，{'，'.join(c)}。" for (link, n), c in zip(modifiers, contexts, strict=True)
    ]
    (head := scratch / "head.txt").write_text("\n".join(sentences), "utf-8")
    show(f"one source word in {len(sentences):,} phrases", cold_run(scratch, "--corpus", head)[0])

    # Each copy opens its sentences with another word, which makes them distinct.
    (folder := scratch / "2GB").mkdir(exist_ok=True)
    for mark in "甲乙丙丁戊己庚辛":
        copy = [
            mark + "，" + text.replace("。", f"。{mark}，").removesuffix(f"{mark}，")
            for text in every
        ]
        pd.DataFrame({"text": copy}).to_parquet(folder / f"{mark}.parquet")
    show("2 GB", cold_run(scratch, "--corpus", folder)[0])
    shutil.rmtree(folder)
