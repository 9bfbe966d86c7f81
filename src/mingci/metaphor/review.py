"""Reviewing verdicts: which to look at, what a sheet says, and how far coders agree."""

from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.errors import MingciError
from mingci.metaphor.asked import prepare_asked
from mingci.metaphor.verdicts import written_source_words
from mingci.store.corrections import CODINGS, FINAL, settled, without
from mingci.tables.inputs import read_labels
from mingci.tables.reading import display_name

AGREEMENT = pa.schema(
    [
        ("coder", pa.string()),
        ("other_coder", pa.string()),
        ("phrases", pa.int64()),
        ("agreed", pa.int64()),
        # Null where both gave one and the same label throughout, as chance then explains all.
        ("kappa", pa.float64()),
    ]
)


def least_certain(verdicts: pa.Table, codings: pa.Table, *, limit: int) -> pa.Table:
    """Of the verdicts that nobody has labelled, the uncertain first, and those nearest to 0.5."""
    table = without(verdicts, codings)
    # In steps of 0.05, so that among equally doubtful phrases the commoner comes first.
    distance = np.floor(np.abs(table["score"].to_numpy() - 0.5) * 20)
    keys = (-table["occurrences"].to_numpy(), distance, table["is_certain"].to_numpy())
    return table.take(np.lexsort(keys)[:limit])


def read_sheet(path: Path, coder: str, verdicts: pa.Table | None) -> pa.Table:
    """CODINGS from a file of labels. A missing source word is that of the phrase's verdict."""
    sheet = read_labels(path)
    if not len(sheet):
        raise MingciError(f"{display_name(path)} has no labels; fill in its column `label`.")
    asked = prepare_asked(sheet)
    heads = pa.chunked_array([written_source_words(asked)], pa.string())
    if verdicts is not None and "source_word" not in sheet.column_names:
        known = pc.index_in(asked["phrase"], verdicts["normalised"].combine_chunks())
        heads = pc.coalesce(verdicts["source_word"].take(known), heads)
    columns = [asked["phrase"], asked["written"], heads, sheet["label"], [coder] * len(sheet)]
    rows: dict[str, dict[str, str]] = {}
    for row in pa.table(columns, schema=CODINGS).to_pylist():
        if (first := rows.setdefault(row["normalised"], row))["label"] != row["label"]:
            raise MingciError(
                f"{display_name(path)} labels {row['phrase']!r} both {first['label']} and "
                f"{row['label']}; a correction holds for all its sentences, so keep one."
            )
    return pa.Table.from_pylist(list(rows.values()), CODINGS)


def with_sheets(codings: pa.Table, new: pa.Table) -> pa.Table:
    """A coder's new label for a phrase replaces their own earlier one."""
    kept = codings.join(new, ["normalised", "coder"], join_type="left anti", use_threads=False)
    return pa.concat_tables([kept, new])


def agreement_of(codings: pa.Table) -> pa.Table:
    """Cohen's kappa over the four labels, for each two coders with phrases in common."""
    labels, rows = _by_coder(codings), []
    for one, other in combinations(sorted(labels.keys() - {FINAL}), 2):
        shared = labels[one].keys() & labels[other].keys()
        agreed = sum(labels[one][phrase] == labels[other][phrase] for phrase in shared)
        ours, theirs = (Counter(labels[coder][each] for each in shared) for coder in (one, other))
        chance, size = sum(ours[label] * theirs[label] for label in ours), len(shared)
        if size:
            kappa = (size * agreed - chance) / (size**2 - chance) if chance < size**2 else None
            rows.append(dict(zip(AGREEMENT.names, (one, other, size, agreed, kappa), strict=True)))
    return pa.Table.from_pylist(rows, AGREEMENT)


def disputed(codings: pa.Table) -> pa.Table:
    """The phrases that are still unsettled, with a column `by_CODER` for each coder's label."""
    table = without(codings, settled(codings))
    names = table["normalised"].combine_chunks()
    phrases = table.take(pc.index_in(names.unique(), names)).drop_columns(["label", "coder"])
    for coder, labels in sorted(_by_coder(table).items()):
        column = pa.array(map(labels.get, phrases["normalised"].to_pylist()), pa.string())
        phrases = phrases.append_column(f"by_{coder}", column)
    return phrases


def _by_coder(codings: pa.Table) -> dict[str, dict[str, str]]:
    labels: dict[str, dict[str, str]] = defaultdict(dict)
    for row in codings.to_pylist():
        labels[row["coder"]][row["normalised"]] = row["label"]
    return labels
