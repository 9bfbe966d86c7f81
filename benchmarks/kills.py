"""Kill runs at seeded moments, and check that each next run gives an unbroken run's verdicts.

    python benchmarks/kills.py --kills 20 -- --corpus PATH --labels FILE

What follows `--` goes to `mingci run`. Each kill has a new workspace, and hits the run's own
process alone, so its workers and its server must end by themselves.
"""

import argparse
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pyarrow as pa

import mingci


def start(workspace: Path, options: list[str]) -> psutil.Popen:
    command = [sys.executable, "-m", "mingci", "run", "--workspace", str(workspace), *options]
    return psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def finish(workspace: Path, options: list[str]) -> pa.Table:
    run = start(workspace, options)
    _, log = run.communicate()
    if run.returncode:
        sys.exit(log)
    return mingci.sql.arrow("FROM verdicts ORDER BY ALL", workspace=workspace)


def kill(run: psutil.Popen, stages: int, delay: float) -> int:
    """Kill it `delay` seconds after so many stages have ended, and count what outlives it."""
    for _ in range(stages):
        run.stderr.readline()
    time.sleep(delay)
    children = run.children(recursive=True)
    run.kill()
    run.wait()
    survivors = 0
    for child in psutil.wait_procs(children, timeout=10)[1]:
        with suppress(psutil.NoSuchProcess):
            survivors += child.status() != psutil.STATUS_ZOMBIE
    return survivors


def flow_states(workspace: Path) -> list[str]:
    with closing(sqlite3.connect(workspace / "prefect" / "prefect.db")) as database:
        return [
            row[0] for row in database.execute("SELECT state_name FROM flow_run ORDER BY created")
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("options", nargs="*")
    arguments = parser.parse_args()
    chance, faults = random.Random(arguments.seed), 0
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        expected = finish(Path(folder), arguments.options)
        elapsed = time.perf_counter() - started
        status = mingci.status.arrow(workspace=folder).to_pydict()
    # The first stage's span includes the start of Prefect; a last one is the saving of results.
    names = ["the start", *status["stage"]]
    spans = [elapsed - sum(status["seconds"][1:]) - 1, *status["seconds"][1:], 0.3]
    for number in range(arguments.kills):
        stage = chance.choices(range(len(spans)), [span**0.5 for span in spans])[0]
        with tempfile.TemporaryDirectory() as folder:
            workspace = Path(folder)
            delay = chance.uniform(0, spans[stage])
            survivors = kill(start(workspace, arguments.options), stage, delay)
            is_equal = finish(workspace, arguments.options).equals(expected)
            states = flow_states(workspace)
        faults += not is_equal or survivors > 0
        print(
            f"{number + 1:>2}  {delay:5.2f} s after {names[stage]:<15} same verdicts: {is_equal}  "
            f"survivors: {survivors}  Prefect: {', '.join(states)}",
            flush=True,
        )
    sys.exit(f"{faults} kills did harm." if faults else None)


if __name__ == "__main__":
    main()
