import subprocess
import sys

import pytest

from mingci.errors import MingciError
from mingci.search.cache import QueryCache
from mingci.search.registry import Connection

CONNECTION = Connection("searxng", "http://127.0.0.1")
WRITER = """
import pathlib, sys
from mingci.search.cache import QueryCache
from mingci.search.registry import Connection
cache = QueryCache(pathlib.Path(sys.argv[1]), Connection("searxng", "http://127.0.0.1"))
for number in range(50):
    cache.put({(sys.argv[2], number): number})
    assert cache.get([(sys.argv[2], number)])
"""


def test_queries_are_text_and_keep_their_parts_apart(tmp_path):
    answers = {("海", "洋"): 1, ("海洋",): 0, ("'\"\0𠮷%",): ["沙漠。"], ("'\"\0",): []}
    QueryCache(tmp_path, CONNECTION).put(answers)
    assert QueryCache(tmp_path, CONNECTION).get([*answers, ("%",)]) == answers


def test_services_and_revisions_are_apart(tmp_path):
    cache, query = QueryCache(tmp_path, CONNECTION), ("海洋",)
    for revision in "abc":
        cache.put({query: revision}, revision=revision)
    other = QueryCache(tmp_path, Connection("searxng", CONNECTION.url, "other"))
    assert other.get([query], revision="b") == {}
    cache.drop_other_revisions("b")
    assert [cache.get([query], revision=each) for each in "abc"] == [{}, {query: "b"}, {}]


def test_two_processes_write_at_once(tmp_path):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, tmp_path, name]) for name in "ab"]
    assert [writer.wait() for writer in writers] == [0, 0]
    queries = [(name, number) for name in "ab" for number in range(50)]
    assert len(QueryCache(tmp_path, CONNECTION).get(queries)) == 100


def test_a_damaged_file_is_named(tmp_path):
    cache = QueryCache(tmp_path, CONNECTION)
    cache.path.write_text("不是数据库" * 100, "utf-8")
    with pytest.raises(MingciError, match=f"{cache.path.name}.*delete"):
        cache.get([("海洋",)])
