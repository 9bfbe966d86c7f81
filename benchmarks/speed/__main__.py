"""Each stage beside its peers, in one sitting.

    pip install -e '.[benchmarks]'
    python benchmarks/speed SHARED [PART]... [--scratch DIR]

A part that compares with a peer checks that the answers agree. Memory is the peak proportional
set size of a command's processes together.
"""

import argparse
import tempfile
from pathlib import Path

import commands
import engines
import interfaces
import learners
import scale

PARTS = {
    "run": commands.runs,
    "lookups": commands.lookups,
    "classify": commands.classify,
    "annotate": commands.annotate,
    "search": engines.compare,
    "svm": learners.compare,
    "others": interfaces.compare,
    "growth": scale.growth,
    "limits": scale.limits,
}

parser = argparse.ArgumentParser(
    description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
)
parser.add_argument("shared", type=Path)
parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
parser.add_argument("--scratch", type=Path, help="keep the workspaces here; `run` makes them")
arguments = parser.parse_args()
with tempfile.TemporaryDirectory() as folder:
    scratch = arguments.scratch or Path(folder)
    scratch.mkdir(parents=True, exist_ok=True)
    for part in arguments.parts:
        print(f"\n{part}", flush=True)
        PARTS[part](arguments.shared.resolve(), scratch.resolve())
