"""With --reuse-model, these take the place of the stages of the same names."""

import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.metaphor.full import FullModel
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
    phrases, trained = evidence.phrases.read(), load_model(model.folder / MODEL_FILE)
    heads = pc.field("normalised_source_word").isin(phrases["source_word"].unique())
    old = pa.concat_tables(map(read_parquet, earlier)).filter(heads)
    old = old.take(rows_of(phrases, keys_of(old)))
    hits = evidence.features.read(["hits"])["hits"]
    is_same = pc.equal(old["hits"], hits).fill_null(False).to_numpy()
    reported = np.flatnonzero(phrases["is_reported"])
    # The paper's model also judges the others in a phrase's cluster.
    everything = evidence.read(in_context=~is_same if isinstance(trained, FullModel) else None)
    is_kept = is_same[reported]
    fresh = trained.judge(everything.take(reported[~is_kept]), among=everything)
    both = pa.concat_tables([fresh, old.select(JUDGEMENTS.names).take(reported[is_kept])])
    judged = both.take(np.argsort(np.argsort(is_kept, kind="stable")))
    return verdict_table(everything.table.take(reported), judged)
