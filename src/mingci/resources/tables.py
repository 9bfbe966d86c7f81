"""Reading the package's own tables, which need none of the care that users' files do."""

from pathlib import Path

import pyarrow as pa
from pyarrow import csv


def read_tsv(path: Path) -> pa.Table:
    options = csv.ParseOptions(delimiter="\t", quote_char=False)
    return csv.read_csv(path, csv.ReadOptions(use_threads=False), options)
