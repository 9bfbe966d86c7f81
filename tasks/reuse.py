"""With --reuse-model, these take the place of the stages of the same names."""

import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.metaphor.models import MODEL_FILE, load_model
from mingci.metaphor.phrases import rows_of
from mingci.metaphor.saved import SavedEvidence
from mingci.metaphor.verdicts import JUDGEMENTS, VERDICTS, keys_of, verdict_table
from mingci.store.outputs import Output, read_parquet
from mingci.tasks.judging import MODEL
from mingci.tasks.stage import stage


@stage(MODEL, is_light=True)
def model(file: Path, table: Path, folder: Path) -> pa.Table:
    shutil.copyfile(file, folder / MODEL_FILE)
    return read_parquet(table)


@stage(VERDICTS)
def verdicts(evidence: SavedEvidence, model: Output, earlier: list[Path]) -> pa.Table:
    """A phrase keeps its verdict unless it is new, or is now in more or fewer sentences."""
    everything, old = evidence.read(), pa.concat_tables(map(read_parquet, earlier))
    reported = np.flatnonzero(everything.table["is_reported"])
    table = everything.table.take(reported)
    old = old.take(rows_of(table, keys_of(old)))
    is_same = pc.equal(old["hits"], table["hits"]).fill_null(False).to_numpy()
    fresh = load_model(model.folder / MODEL_FILE).judge(
        everything.take(reported[~is_same]), among=everything
    )
    both = pa.concat_tables([fresh, old.select(JUDGEMENTS.names).filter(is_same)])
    return verdict_table(table, both.take(np.argsort(np.argsort(is_same, kind="stable"))))
