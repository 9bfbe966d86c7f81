import os
import socket
import sqlite3
import subprocess
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from mingci.corpus.characters import normalise
from mingci.errors import MingciError
from mingci.search.contract import TEXTS, BackendContract
from mingci.search.searxng import quote

SEARX_SETTINGS = Path("/usr/share/doc/searx/examples/settings.yml")
PHRASES = ["知识海洋", "产业工人", "刘邓大军", "沙漠", *(f"第{number}批" for number in range(25))]


class TestProtocol(BackendContract):
    @pytest.fixture
    def backend(self, searxng, connect):
        return connect("searxng", searxng.url)


@pytest.fixture(scope="module")
def searx_url(tmp_path_factory):
    """Debian's searx, SearXNG's parent, with an SQLite file as its only engine."""
    if not SEARX_SETTINGS.exists():
        pytest.skip("no searx: apt-get install searx")
    folder = tmp_path_factory.mktemp("searx")
    with closing(sqlite3.connect(folder / "pages.db")) as database, database:
        database.execute("CREATE TABLE pages (content, plain)")
        database.executemany(
            "INSERT INTO pages VALUES (?, ?)", zip(TEXTS, normalise(TEXTS), strict=True)
        )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    engine = {
        "name": "pages",
        "shortcut": "p",
        "engine": "sqlite",
        "database": str(folder / "pages.db"),
        "query_str": "SELECT 'https://example.org/' || rowid AS url, '新闻' AS title, content"
        " FROM pages WHERE plain LIKE replace(replace(:query, '\" \"', '%'), '\"', '%')",
    }
    settings = yaml.safe_load(SEARX_SETTINGS.read_bytes()) | {"engines": [engine]}
    settings["server"] |= {"port": port, "bind_address": "127.0.0.1", "secret_key": "for-tests"}
    (folder / "settings.yml").write_text(yaml.safe_dump(settings))
    environment = {**os.environ, "SEARX_SETTINGS_PATH": str(folder / "settings.yml")}
    with subprocess.Popen(["searx-run"], env=environment, cwd=folder) as server:
        try:
            while not _is_listening(port):
                with pytest.raises(subprocess.TimeoutExpired):
                    server.wait(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class TestSearx(BackendContract):
    @pytest.fixture
    def backend(self, searx_url, connect):
        return connect("searxng", searx_url)


@pytest.mark.parametrize(
    ("phrase", "query"),
    [
        ("知识海洋", '"知识海洋"'),
        ("New York 速度", '"New York 速度"'),
        ('知识" OR "沙漠', '"知识" "OR" "沙漠"'),
        ("海洋 !!g :en <3", '"海洋" "!!g" ":en" "<3"'),
        ("“”", ""),
    ],
)
def test_no_operator_escapes_the_quotes(phrase, query):
    assert quote(phrase) == query


def test_snippets_and_counts_share_one_answer(searxng, connect):
    backend = connect("searxng", searxng.url)
    assert len(backend.snippets(["产业工人"], limit=5)[0]) == 5
    assert backend.counts(["产业工人"]).tolist() == [25]
    assert [request.params["pageno"] for request in searxng.requests] == ["1", "2", "3", "4"]


def test_titles_count_and_elisions_end_a_snippet(serve, connect):
    results = [
        {"title": "遨遊知識海洋", "content": None},
        {"content": "2020年 ... 知识海洋很大...别的话"},
    ]
    server = serve(lambda _: (200, {"results": results, "unresponsive_engines": []}))
    found = connect("searxng", server.url).snippets(["知识海洋"], limit=9)
    assert found == [["遨游知识海洋", "知识海洋很大"]]
    assert len(server.requests) == 3, "an engine that repeats its page is not asked for ever"


def test_paging_goes_past_a_page_of_loose_matches(searxng, connect):
    searxng.answer.texts = ["海洋知识。"] * 10 + ["知识海洋。"] + ["海洋知识。"] * 90
    assert connect("searxng", searxng.url).counts(["知识海洋"]).tolist() == [1]
    assert len(searxng.requests) == 4


def test_a_server_without_json_says_how_to_enable_it(searxng, connect):
    searxng.answer.formats = ["html"]
    with pytest.raises(MingciError, match=r"403.*search\.formats"):
        connect("searxng", searxng.url).counts(["知识海洋"])
    assert len(searxng.requests) == 1


def test_a_captcha_is_not_zero_hits(searxng, connect):
    searxng.answer.unresponsive = [["baidu", "Suspended: CAPTCHA"]]
    with pytest.raises(MingciError, match="baidu: Suspended: CAPTCHA"):
        connect("searxng", searxng.url).counts(["知识海洋"])
    searxng.answer.unresponsive = []
    assert connect("searxng", searxng.url).counts(["知识海洋"]).tolist() == [3]


def test_gaps_are_refused(searxng, connect):
    with pytest.raises(MingciError, match="gaps"):
        connect("searxng", searxng.url).gap_counts(["沙漠的"], ["面积"])


def test_faults_on_a_third_of_requests_change_nothing(searxng, serve, faults, connect):
    flaky = serve(faults(searxng.answer, stall=0.6))
    clean = connect("searxng", searxng.url).snippets(PHRASES, limit=100)
    assert connect("searxng", flaky.url, timeout=0.5).snippets(PHRASES, limit=100) == clean
    assert set(flaky.answer.seen) == set(faults.KINDS)


@pytest.mark.parametrize(("concurrency", "lifetime"), [(1, 4), (4, 20)])
def test_the_run_after_an_outage_repeats_no_answered_page(
    searxng, serve, connect, concurrency, lifetime
):
    answered = []

    def answer(request):
        if len(answered) >= lifetime:
            return 503, b""
        answered.append(request.target)
        return searxng.answer(request)

    server = serve(answer)
    with pytest.raises(MingciError, match="HTTP 503 Service Unavailable"):
        connect("searxng", server.url, concurrency=concurrency).counts(PHRASES)
    lifetime = 1000
    resumed = connect("searxng", server.url).snippets(PHRASES, limit=100)
    assert resumed == connect("searxng", searxng.url).snippets(PHRASES, limit=100)
    assert Counter(answered) == Counter(request.target for request in searxng.requests)
