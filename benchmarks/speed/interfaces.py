"""Every command and public function, on a small input and on a large one."""

import shlex
import shutil
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd
from timing import command, large_workspace, new_phrases, texts, timed

import mingci


@dataclass(frozen=True)
class Size:
    workspace: Path
    corpus: list[Path]
    rows: int
    """Of the phrases to classify, and of a sheet to review."""
    megabytes: float
    """Of the text to annotate."""


Job = tuple[str, Callable[..., object]]
"""A command line, which may be empty, and the function that does the same."""


def compare(shared: Path, scratch: Path) -> None:
    """A function is timed in this process, after the command, so its imports are mostly paid."""
    shutil.rmtree(small := scratch / "small", ignore_errors=True)
    print(f"  cold run, default corpus: {command('run', '--workspace', small).seconds:.2f} s")
    sizes = {
        "small": Size(small, [], 100, 0.01),
        "large": Size(large_workspace(shared, scratch), [shared / "corpus"], 20_000, 5),
    }
    seconds: dict[tuple[str, str], dict[str, float]] = {}
    for name, size in sizes.items():
        for line, function in jobs(size, shared, scratch):
            row = seconds.setdefault((_brief(line), _name(function)), {})
            if line:
                cost = command(*shlex.split(line), "--workspace", size.workspace)
                row[f"command, {name}"] = cost.seconds
            call = partial(function, workspace=size.workspace)
            row[f"function, {name}"] = timed(call)[0].seconds
    print(pd.DataFrame(seconds).T.round(2).sort_index(axis=1).to_string(na_rep=""))
    if untimed := {*dir(mingci)} - {"MingciError", "serve", *(name for _, name in seconds)}:
        raise RuntimeError(f"No job for {sorted(untimed)}")
    for name, size in sizes.items():
        print(f"  serve, until it serves ({name}): {_seconds_to_serve(size.workspace):.2f} s")


def jobs(size: Size, shared: Path, scratch: Path) -> Iterator[Job]:
    corpus, out = "".join(f" --corpus {path}" for path in size.corpus), scratch / "out"
    phrases, text, labels = scratch / "asked.csv", scratch / "text.txt", scratch / "labels.csv"
    pd.DataFrame({"phrase": new_phrases(size.workspace, size.rows)}).to_csv(phrases, index=False)
    text.write_text("\n".join(texts(shared, size.megabytes)), "utf-8")
    known = pd.read_csv(shared / "benchmark/phrases.tsv", sep="\t", quoting=3)
    known = known.query("split == 'train'").drop_duplicates("phrase")[: 3 * size.rows]
    known[["phrase", "source_word", "label"]].to_csv(labels, index=False)

    # `run` and `index` are cached. With another seed, the other flows compute their last stages.
    yield f"run{corpus}", partial(mingci.run, corpus=size.corpus)
    yield f"index{corpus}", partial(mingci.index, corpus=size.corpus)
    yield f"concepts{corpus}", partial(mingci.find_concepts, corpus=size.corpus, seed=1)
    yield "", mingci.noun_concepts
    yield (
        f"evaluate --folds 3 --seed 1 --labels {labels}{corpus}",
        partial(mingci.evaluate, corpus=size.corpus, labels=labels, folds=3),
    )
    yield f"classify --input {phrases} --format csv", partial(mingci.classify, phrases)
    yield "explain 知识海洋", partial(mingci.explain, "知识海洋")
    yield f"annotate {text} --format jsonl", partial(mingci.annotate, text)
    yield "", partial(mingci.highlight, text)
    yield "sources", mingci.sources
    yield "search 沙漠的*温度", partial(mingci.concordance, "沙漠的*温度")
    yield "search 的 --count", partial(mingci.count, "的")
    yield "measure 马", partial(mingci.measure, "马")
    yield "sql 'from verdicts' --format csv", partial(mingci.sql, "from verdicts")
    yield "status", mingci.status
    yield "report", mingci.write_report
    yield "", partial(mingci.results, "lines")
    for suffix in ("csv", "xlsx"):
        yield f"export --output {out}.{suffix}", partial(mingci.export, f"{out}.{suffix}")
    yield f"review --limit {size.rows} --format csv", partial(mingci.review, limit=size.rows)
    yield f"review --import {labels} --coder a", partial(mingci.import_review, labels, coder="b")
    yield "review --agreement", mingci.agreement
    yield "review --disagreements", mingci.disagreements
    yield "review --forget a", partial(mingci.forget_coder, "b")
    yield "prune", mingci.prune


def _name(function: Callable[..., object]) -> str:
    return getattr(function, "func", function).__name__


def _brief(line: str) -> str:
    """The same at either size."""
    words = (Path(word).name for word in line.partition(" --corpus")[0].split())
    return " ".join(word for word in words if not word.isdigit())


def _seconds_to_serve(workspace: Path) -> float:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    line = [sys.executable, "-m", "mingci", "serve", f"--port={port}", f"--workspace={workspace}"]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as process:
        cost, _ = timed(next, (each for each in process.stderr if each.startswith("Serving")))
        process.send_signal(signal.SIGINT)
        process.communicate()
    return cost.seconds
