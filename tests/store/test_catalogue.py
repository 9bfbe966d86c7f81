import duckdb
import pytest

import mingci
from mingci.store.catalogue import query, write_catalogue


def test_a_moved_workspace_gets_new_views(workspace, add_run, tmp_path):
    add_run(verdicts={"phrase": ["知识海洋"]})
    write_catalogue(workspace)
    moved = workspace.root.rename(tmp_path / "moved")
    mingci.status.arrow(workspace=moved)
    with duckdb.connect(moved / "mingci.duckdb", read_only=True) as database:
        assert database.sql("FROM verdicts").fetchall() == [("知识海洋",)]


def test_an_unfinished_run_is_not_seen(workspace, add_run):
    add_run(verdicts={"phrase": ["知识海洋"]})
    add_run(verdicts={"phrase": ["就业大军"]}, is_complete=False)
    assert query(workspace, "FROM verdicts")["phrase"].to_pylist() == ["知识海洋"]


def test_snippets_show_their_phrase_and_sentence(workspace, add_run):
    add_run(
        sentences={"text": ["今天开放。", "在知识海洋里遨游。"]},
        phrases={"phrase": ["知识海洋"], "source_word": ["海洋"]},
        snippets={
            "phrase_id": [0, 0],
            "corpus_shard": [0, None],
            "sentence": [1, None],
            "text": [None, "网上的知识海洋"],
        },
    )
    assert query(workspace, "SELECT phrase, text FROM snippets ORDER BY text").to_pydict() == {
        "phrase": ["知识海洋"] * 2,
        "text": ["在知识海洋里遨游。", "网上的知识海洋"],
    }


def test_bad_sql_is_one_line(workspace, add_run):
    add_run(verdicts={"phrase": ["知识海洋"]})
    with pytest.raises(mingci.MingciError, match=r"\A[^\n]*verdict[^\n]*\Z"):
        query(workspace, "FROM verdict")
