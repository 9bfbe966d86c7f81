"""Timing functions and commands, and the inputs that the parts share."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
import pyarrow.parquet as pq

import mingci


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float | None = None


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[Cost, Any]:
    started = time.perf_counter()
    result = function(*arguments)
    return Cost(time.perf_counter() - started), result


def python(*arguments: object, repeats: int = 1) -> Cost:
    """The median cost of a whole process."""
    costs = [_process([sys.executable, *map(str, arguments)]) for _ in range(repeats)]
    return Cost(statistics.median(c.seconds for c in costs), max(c.megabytes or 0 for c in costs))


def command(*arguments: object, repeats: int = 1) -> Cost:
    return python("-m", "mingci", *arguments, repeats=repeats)


def show(work: str, ours: Cost, peer: str = "", theirs: Cost | None = None) -> None:
    line = f"  {work}: {ours.seconds:.2f} s"
    if ours.megabytes:
        line += f", {ours.megabytes:,.0f} MB"
    if theirs:
        ratio = ours.seconds / theirs.seconds
        line += f"; {peer} {theirs.seconds:.2f} s; {ratio:.2f}× its time, {1 / ratio:.1f}× as fast"
    print(line, flush=True)


def texts(shared: Path, megabytes: float = float("inf")) -> list[str]:
    """An even sample of the corpus's documents."""
    files = sorted((shared / "corpus").glob("*.parquet"))
    every = [text for file in files for text in pq.read_table(file)["text"].to_pylist()]
    share = min(megabytes * 1e6 / sum(len(text.encode()) for text in every), 1)
    return [text for row, text in enumerate(every) if int((row + 1) * share) > int(row * share)]


def large_workspace(shared: Path, scratch: Path) -> Path:
    if not (scratch / "large/manifests/run.json").exists():
        command("run", "--corpus", shared / "corpus", "--workspace", scratch / "large")
    return scratch / "large"


def new_phrases(workspace: Path, count: int) -> list[str]:
    """Mined modifiers and source words in new pairs, which have neither a label nor a verdict."""
    query = """
        with parts as (select *, row_number() over (order by hash(phrase)) n from phrases)
        select distinct a.modifier || a.link || b.source_word phrase
        from parts a, range(1, 9) steps(step), parts b
        where b.n = a.n + step and a.modifier != '' and a.link in ('', '的')
        except select phrase from phrases
    """
    ordered = f"select * from ({query}) order by hash(phrase) limit {count}"
    return mingci.sql(ordered, workspace=workspace)["phrase"].tolist()


def _process(line: list[str]) -> Cost:
    with tempfile.TemporaryFile() as log:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=log)
        sampled = started
        while process.poll() is None:
            time.sleep(0.005)
            if time.perf_counter() - sampled > 0.4:
                sampled = time.perf_counter()
                with suppress(psutil.Error):
                    family = [process, *process.children(recursive=True)]
                    peak = max(peak, sum(each.memory_full_info().pss for each in family))
        if process.returncode:
            log.seek(0)
            raise RuntimeError(f"{line} failed:\n{log.read().decode()[-3000:]}")
        return Cost(time.perf_counter() - started, peak / 1e6)
