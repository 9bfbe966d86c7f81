import pytest

from mingci.errors import MingciError
from mingci.store.prune import prune
from mingci.store.workspace import Workspace


@pytest.fixture
def folders(add_run):
    """The one folder of each of five runs, by its phrase."""
    runs = [
        ("名词", "concepts", True),
        ("知识海洋", "run", True),
        ("就业大军", "run", False),
        ("马路杀手", "run", True),
        ("文化沙漠", "run", False),
    ]
    return {
        phrase: add_run(flow=flow, is_complete=is_complete, verdicts={"phrase": [phrase]})[0]
        for phrase, flow, is_complete in runs
    }


def left(folders):
    return [phrase for phrase, folder in folders.items() if folder.exists()]


def test_keeps_each_flows_last_run_and_one_that_may_resume(workspace, folders):
    pruned = prune(workspace)
    assert (pruned.runs, pruned.folders) == (2, 2)
    assert left(folders) == ["名词", "马路杀手", "文化沙漠"]
    assert prune(workspace).size == 0


def test_keeps_more_runs_on_request(workspace, folders):
    prune(workspace, keep=2)
    assert left(folders) == ["名词", "知识海洋", "马路杀手", "文化沙漠"]


def test_a_dry_run_only_counts(workspace, folders):
    foreseen = prune(workspace, is_dry_run=True)
    assert left(folders) == list(folders)
    assert prune(workspace) == foreseen


def test_spares_a_live_runs_draft_but_not_a_dead_ones(workspace, folders):
    live, dead = (folders[p].with_name(f".{folders[p].name}-1") for p in ("文化沙漠", "就业大军"))
    live.mkdir()
    dead.mkdir()
    prune(workspace)
    assert (live.exists(), dead.exists()) == (True, False)


def test_spares_everything_that_is_not_a_stages_folder(workspace, folders):
    names = ["corrections.parquet", "codings.parquet", "queries/a.sqlite3", "cache/verdicts/笔记"]
    for name in names:
        (workspace.root / name).parent.mkdir(exist_ok=True)
        (workspace.root / name).write_text("mine")
    prune(workspace)
    assert {(workspace.root / name).read_text() for name in names} == {"mine"}


def test_makes_no_workspace(tmp_path):
    with pytest.raises(MingciError, match="No results"):
        prune(Workspace.open(tmp_path / "typo"))
    assert not list(tmp_path.iterdir())
