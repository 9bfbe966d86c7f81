import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

import mingci
from mingci.flows.run import run
from mingci.settings import load_settings

CORPUS_STAGES = ["documents", "sentences", "tokens", "index"]
FROM_CLUSTERS = ["clusters", "features", "model", "verdicts", "report"]


def test_a_copied_workspace_computes_nothing_and_has_its_own_views(project, unbroken):
    assert project.computed() == {}
    assert set(project.states().values()) == {"cached"}
    assert "知识海洋" in [verdict["phrase"] for verdict in project.verdicts()]
    with duckdb.connect(project.workspace / "mingci.duckdb", read_only=True) as database:
        [(views,)] = database.sql("SELECT string_agg(sql) FROM duckdb_views").fetchall()
    assert str(project.workspace) in views
    assert str(unbroken.workspace) not in views


def test_lambda_recomputes_the_clusters_and_what_follows(project):
    assert list(project.computed(cluster_threshold=0.5)) == FROM_CLUSTERS


def test_from_forces_a_stage_and_what_follows(project, unbroken):
    stages = list(project.states())
    assert list(project.computed(from_stage="clusters")) == stages[stages.index("clusters") :]
    assert project.verdicts() == unbroken.verdicts()
    with pytest.raises(mingci.MingciError, match=r"No stage cluster;.* clusters,"):
        project.run(from_stage="cluster")


def test_changed_added_and_removed_files_cost_their_own_shards_alone(project):
    project.write_shard("001", "他在知识海洋里长大，又走进了题目的海洋。")
    project.write_shard("004", "热带海洋很暖和。打工大军回家了。")
    (project.corpus / "002.jsonl").unlink()
    computed = project.computed()
    assert [computed[stage] for stage in CORPUS_STAGES] == [2, 2, 2, 2]
    incremental = project.verdicts()
    assert "打工大军" in [verdict["phrase"] for verdict in incremental]
    shutil.rmtree(project.workspace)
    project.run()
    assert project.verdicts() == incremental


def test_deleted_and_truncated_tables_are_made_again(project, unbroken):
    next(project.workspace.glob("cache/tokens/*/*.parquet")).unlink()
    os.truncate(next(project.workspace.glob("cache/verdicts/*/*.parquet")), 100)
    assert project.computed() == {"tokens": 1, "verdicts": 1}
    assert project.verdicts() == unbroken.verdicts()


def test_an_edit_to_the_library_recomputes_what_uses_it(project):
    package = project.root / "edited" / "mingci"
    shutil.copytree(Path(mingci.__file__).parent, package)
    with (package / "metaphor" / "clusters.py").open("a") as module:
        module.write("\n\ndef cluster_size():\n    return 1\n")
    result = project.finish("run", env=os.environ | {"PYTHONPATH": str(package.parent)})
    assert result.returncode == 0, result.stderr
    states = project.states()
    assert {states[stage] for stage in FROM_CLUSTERS} == {"computed"}
    assert {states[stage] for stage in [*CORPUS_STAGES, "snippets"]} == {"cached"}


def test_any_number_of_workers_gives_the_same_files(fresh, unbroken):
    def tables(workspace):
        paths = workspace.glob("cache/*/*/*.parquet")
        return {path.relative_to(workspace): path.read_bytes() for path in paths}

    fresh.run(workers=2)
    assert tables(fresh.workspace) == tables(unbroken.workspace)


def test_an_imported_flow_reads_the_settings_file(project, monkeypatch):
    monkeypatch.chdir(project.root)
    record = run()
    assert {stage.state for stage in record.stages.values()} == {"cached"}
    assert record.settings["corpus"] == [str(project.corpus)]
    partial = run.validate_parameters({"settings": {"seed": 3}})
    assert partial == {"settings": load_settings(seed=3)}


def test_the_ui_gets_each_stage_and_the_new_metaphors(project, api, eventually):
    old = {v["phrase"] for v in project.verdicts() if v["label"] == "metaphor"}
    project.write_shard("004", "他是就业大军的一员，也是打工大军和求职大军的一员。")
    record = project.run()
    [flow_run] = api.runs(project)
    count = sum(stage.computed_shards or 1 for stage in record.stages.values())

    def finished():
        tasks = [t for t in api.of_run("task_runs", flow_run) if t["state_type"] == "COMPLETED"]
        return len(tasks) == count and {task["name"]: task["state"] for task in tasks}

    assert eventually(finished)["sentences 4/4"]["message"] == "1 rows"
    artifacts = {each["key"]: each["data"] for each in api.of_run("artifacts", flow_run)}
    assert [row["stage"] for row in json.loads(artifacts["run-stages"])] == list(record.stages)
    new = {v["phrase"] for v in project.verdicts() if v["label"] == "metaphor"} - old
    assert new
    assert {row["phrase"] for row in json.loads(artifacts["run-new-metaphors"])} == new
    assert "7 sentences" in artifacts["run-summary"]
    assert artifacts["run-plot"].startswith("data:image/svg+xml")


def test_every_stage_has_the_same_key_in_another_process():
    script = (
        "from mingci.flows import concepts, evaluate, run\n"
        "for stage in run.STAGES + concepts.STAGES + evaluate.STAGES:\n"
        "    print(stage.name, stage.key({}))"
    )
    first, second = (subprocess.check_output([sys.executable, "-c", script]) for _ in range(2))
    assert first.splitlines() == second.splitlines()
