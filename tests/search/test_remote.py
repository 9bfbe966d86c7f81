import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from mingci.errors import MingciError
from mingci.search import cache

DAY = 24 * 60 * 60
PHRASES = [f"第{number}批" for number in range(12)]


def asked(server):
    return [each.params["q"].strip('"') for each in server.requests if each.params["pageno"] == "1"]


def test_a_query_is_sent_once_across_batches_threads_and_runs(searxng, connect):
    backend = connect("searxng", searxng.url)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(backend.counts, [PHRASES * 2] * 3))
    assert connect("searxng", searxng.url + "/").counts(PHRASES).tolist() == [1] * 12
    assert sorted(asked(searxng)) == sorted(PHRASES)


def test_a_caller_cannot_alter_anothers_snippets(searxng, connect):
    first, second = connect("searxng", searxng.url).snippets(["就业大军"] * 2, limit=5)
    first.clear()
    assert second == ["就业大军涌进城市。"]


def test_a_batch_says_what_it_needs(searxng, connect, caplog):
    backend = connect("searxng", searxng.url)
    backend.counts(PHRASES[:2])
    with caplog.at_level(logging.INFO, "mingci"):
        backend.counts(PHRASES[:5] * 2)
    assert caplog.messages[-1].endswith("5 snippet queries needed, 2 cached, 3 to send")


def test_the_budget_spans_batches_and_refuses_before_sending(searxng, connect):
    backend = connect("searxng", searxng.url, budget=5)
    backend.counts(PHRASES[:3])
    with pytest.raises(MingciError, match="needs 3 more queries, and 2 of the budget of 5"):
        backend.counts(PHRASES[:6])
    assert len(asked(searxng)) == backend.queries_sent == 3
    backend.counts(PHRASES[:5])
    assert connect("searxng", searxng.url, budget=0).counts(PHRASES[:5]).tolist() == [1] * 5


def test_concurrency_is_used_and_bounded_across_threads(serve, connect):
    together, slots, overflows = threading.Barrier(3), threading.Semaphore(3), []

    def answer(_):
        overflows.append(not slots.acquire(blocking=False))
        together.wait(timeout=30)
        slots.release()
        return 200, {"results": []}

    backend = connect("searxng", serve(answer).url, concurrency=3)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(backend.counts, [PHRASES[:6], PHRASES[6:]]))
    assert overflows == [False] * 12


def test_answers_and_the_revision_expire(searxng, connect, monkeypatch):
    def on_day(day):
        monkeypatch.setattr(cache, "time", SimpleNamespace(time=lambda: day * DAY))
        backend = connect("searxng", searxng.url, max_age_days=10)
        backend.counts(["知识海洋"])
        return backend.revision(), backend.queries_sent

    revisions, sent = zip(*map(on_day, (8, 9, 11, 19)), strict=True)
    assert sent == (1, 0, 0, 1)
    assert revisions[0] == revisions[1] != revisions[2] == revisions[3]
