"""The DuckDB catalogue: a view a stage, made from the manifests. It holds no data."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from mingci.atomic import replacing
from mingci.errors import MingciError
from mingci.store.outputs import Output
from mingci.store.records import manifests, no_run_yet
from mingci.store.workspace import Workspace

_OFFLINE = {"autoinstall_known_extensions": "false", "autoload_known_extensions": "false"}
_OLDEST_CLIENT = {"storage_compatibility_version": "v1.0.0"}
# Other tables refer to the rows of these by shard and row number.
_ROW_NAMES = {"documents": "document", "sentences": "sentence", "phrases": "phrase_id"}


def write_catalogue(workspace: Workspace) -> None:
    """Build the file beside the old one and rename it over, so that no open shell is in the way."""
    with FileLock(workspace.root / "catalogue.lock"):
        with replacing(workspace.catalogue) as draft:
            draft.unlink(missing_ok=True)
            with duckdb.connect(draft, config={**_OFFLINE, **_OLDEST_CLIENT}) as database:
                database.execute(";".join(_views(workspace)))
            # DuckDB would replay the old file's log into the new one.
            Path(f"{workspace.catalogue}.wal").unlink(missing_ok=True)
        workspace.note_home()


def query(workspace: Workspace, sql: str) -> pa.Table:
    """Run SQL over the views. It opens no database file, so it never waits for one."""
    if not manifests(workspace):
        raise no_run_yet(workspace)
    try:
        with duckdb.connect(config={**_OFFLINE}) as database:
            database.execute(";".join(_views(workspace)))
            rows = database.sql(sql)
            return pa.table({}) if rows is None else rows.to_arrow_table()
    except duckdb.Error as error:
        cause = " ".join(str(error).partition("\n\nLINE")[0].split())
        raise MingciError(f"{cause} (`mingci sql 'show tables'` lists the views.)") from None


def _views(workspace: Workspace) -> Iterator[str]:
    """Where flows share a stage, the view shows that of `run`, which most others join to."""
    stages: dict[str, list[Output]] = {}
    for record in sorted(manifests(workspace), key=lambda record: record.flow == "run"):
        for stage in record.stages:
            outputs = record.outputs(workspace, stage)
            if outputs and all(output.path.exists() for output in outputs):
                stages[stage] = outputs
    selects = {stage: _select(stage, outputs) for stage, outputs in stages.items()}
    for stage, select in selects.items():
        if "phrases" in selects and "phrase_id" in pq.read_schema(stages[stage][0].path).names:
            select = (
                f"SELECT p.phrase, p.source_word, t.* FROM ({select}) t "
                f"JOIN ({selects['phrases']}) p USING (shard, phrase_id)"
            )
        if stage == "snippets" and "sentences" in selects:
            select = _with_text(select, selects["sentences"])
        if stage == "verdicts" and workspace.corrections.exists():
            select = _corrected(select, workspace.corrections)
        yield f'CREATE VIEW "{stage}" AS {select}'
    if workspace.corrections.exists():
        yield f"CREATE VIEW corrections AS FROM {_scan([workspace.corrections])}"


def _select(stage: str, outputs: Sequence[Output]) -> str:
    columns = ["*"]
    names = pq.read_schema(outputs[0].path).names
    if stage in (*_ROW_NAMES, "tokens") or "phrase_id" in names:
        columns.append("file_index::INTEGER AS shard")
    if stage in _ROW_NAMES:
        columns.append(f"file_row_number AS {_ROW_NAMES[stage]}")
    return f"SELECT {', '.join(columns)} FROM {_scan([output.path for output in outputs])}"


def _with_text(snippets: str, sentences: str) -> str:
    """A snippet of the corpus is stored as a reference to its sentence."""
    return (
        f"SELECT t.* REPLACE (coalesce(t.text, s.text) AS text) FROM ({snippets}) t "
        f"LEFT JOIN ({sentences}) s ON t.corpus_shard = s.shard AND t.sentence = s.sentence"
    )


def _corrected(verdicts: str, corrections: Path) -> str:
    return (
        "SELECT v.* REPLACE (coalesce(c.label, v.label) AS label, "
        "coalesce((c.label = 'metaphor')::DOUBLE, v.score) AS score, "
        "v.is_certain OR c.label IS NOT NULL AS is_certain) "
        f"FROM ({verdicts}) v LEFT JOIN {_scan([corrections])} c USING (normalised)"
    )


def _scan(paths: Sequence[Path]) -> str:
    """DuckDB reads a path as a glob, so its special characters go in brackets."""
    escapes = str.maketrans({"[": "[[]", "*": "[*]", "?": "[?]", "'": "''"})
    files = ", ".join(f"'{path.as_posix().translate(escapes)}'" for path in paths)
    return f"read_parquet([{files}], hive_partitioning = false)"
