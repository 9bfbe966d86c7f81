import json
import os
import random
import resource
import signal
import socket
import time
from contextlib import suppress

import duckdb
import psutil
import pytest
from filelock import FileLock

import mingci


def read_until(process, start):
    assert any(line.startswith(start) for line in process.stderr), f"No line starts {start}."


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def error_line(result):
    """The error, which must be all that a failed command prints beside its finished stages."""
    assert (result.returncode, result.stdout) == (1, "")
    [line] = [line for line in result.stderr.splitlines() if not line.endswith(" s")]
    return line


def test_killed_runs_are_marked_crashed_and_resumed(fresh, unbroken, api, eventually):
    chance = random.Random(0)
    for stage, workers in [("documents", 2), ("candidates", 1), ("features", 1)]:
        process = fresh.start("run", "--workers", workers)
        read_until(process, stage)
        time.sleep(chance.uniform(0, 0.05))
        children = process.children(recursive=True)
        assert children or workers == 1
        process.kill()
        process.wait()
        eventually(lambda children=children: not any(map(is_alive, children)))
    assert not {"documents", "index", "features"} & fresh.computed().keys()
    assert fresh.verdicts() == unbroken.verdicts()
    assert not list(fresh.workspace.glob("cache/*/.*"))
    assert [run["state_name"] for run in api.runs(fresh)] == ["Crashed"] * 3 + ["Completed"]


def test_ctrl_c_leaves_the_last_results(project, unbroken, api):
    process = project.start("run", "--from", "documents", "--workers", 2)
    read_until(process, "documents")
    os.killpg(process.pid, signal.SIGINT)
    _, log = process.communicate(timeout=120)
    assert process.returncode == 130
    assert "Traceback" not in log
    assert [run["state_name"] for run in api.runs(project)] == ["Crashed"]
    assert project.verdicts() == unbroken.verdicts()
    project.run()
    assert project.verdicts() == unbroken.verdicts()


def test_a_full_disk_fails_one_stage_and_loses_nothing(project, unbroken):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    chance = random.Random(0)
    project.write_shard("004", "".join(chance.choices("天地玄黄宇宙洪荒日月盈昃。", k=50_000)))
    result = project.finish("run", preexec_fn=limit_file_size)
    assert "documents failed" in error_line(result)
    assert "free space" in error_line(result)
    assert list(project.states().values())[:2] == ["failed", "pending"]
    assert project.verdicts() == unbroken.verdicts()
    assert project.computed()["documents"] == 1
    assert project.verdicts() == unbroken.verdicts()


def test_a_corpus_with_no_chinese_is_one_line(project, unbroken):
    (project.root / "english.txt").write_text("A sea of knowledge.")
    result = project.finish("run", "--corpus", "english.txt")
    assert (
        error_line(result) == "Error: The corpus has no Chinese in it; give --corpus Chinese text."
    )
    assert project.verdicts() == unbroken.verdicts()
    assert project.computed() == {}


@pytest.mark.parametrize(
    ("option", "name", "content", "message"),
    [
        ("corpus", "absent.txt", None, "absent.txt"),
        ("corpus", "blank.txt", "\n \n", "empty"),
        (
            "labels",
            "same.tsv",
            "phrase\tlabel\n知识海洋\tmetaphor\n就业大军\tmetaphor\n",
            "metaphor",
        ),
        ("lables", "labels.tsv", None, "did you mean labels"),
    ],
)
def test_bad_input_is_refused_without_harm(project, unbroken, option, name, content, message):
    if content:
        (project.root / name).write_text(content, "utf-8")
    with pytest.raises(mingci.MingciError, match=message) as caught:
        project.run(**{option: project.root / name})
    assert "\n" not in str(caught.value)
    assert project.verdicts() == unbroken.verdicts()


def test_a_configured_server_that_is_down_is_one_line(project):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/api"
        result = project.finish("run", env=os.environ | {"PREFECT_API_URL": url})
    assert url in error_line(result)


def test_a_server_named_in_the_users_profile_records_the_run(project, prefect_server, api):
    profiles = project.root / "profiles.toml"
    profiles.write_text(f'active = "a"\n[profiles.a]\nPREFECT_API_URL = "{prefect_server}"\n')
    env = os.environ | {"PREFECT_PROFILES_PATH": str(profiles)}
    del env["PREFECT_API_URL"]
    assert project.finish("index", env=env).returncode == 0
    assert [run["state_name"] for run in api.runs(project)] == ["Completed"]


def test_a_newer_workspace_is_refused_untouched(project):
    def contents():
        return {path: path.stat().st_mtime_ns for path in project.workspace.rglob("*")}

    (project.workspace / "workspace.json").write_text(json.dumps({"format_version": 99}))
    before = contents()
    for command in (project.run, lambda: mingci.prune(workspace=project.workspace)):
        with pytest.raises(mingci.MingciError, match="upgrade mingci"):
            command()
    assert contents() == before


def test_a_run_waits_its_turn_and_minds_neither_a_shell_nor_prune(project, unbroken, api):
    with duckdb.connect(project.workspace / "mingci.duckdb") as shell:
        with FileLock(project.workspace / "run.lock"):
            process = project.start("run", "--lambda", 0.5)
            read_until(process, "Waiting for another run")
        while process.poll() is None:
            mingci.prune(workspace=project.workspace)
            time.sleep(0.02)
        assert process.returncode == 0, process.stderr.read()
        shell.execute("CREATE TABLE notes AS SELECT 1")
    assert project.computed(cluster_threshold=0.5) == {}
    with duckdb.connect(project.workspace / "mingci.duckdb") as shell:
        assert len(shell.sql("FROM verdicts").fetchall()) == len(unbroken.verdicts())
