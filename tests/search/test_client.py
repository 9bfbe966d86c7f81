import base64
import logging
import threading
import traceback
from email.utils import formatdate
from itertools import pairwise
from time import time

import pytest

from mingci.errors import MingciError
from mingci.search import client as client_module
from mingci.search.client import Client
from mingci.search.registry import Connection


class Clock:
    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(client_module, "time", clock)
    return clock


def in_turn(*replies):
    queue = iter(replies)
    return lambda _: next(queue)


@pytest.mark.parametrize("seconds_to_fail", [0, Connection.timeout])
def test_by_default_a_service_that_is_down_fails_within_two_minutes(serve, clock, seconds_to_fail):
    def answer(_):
        clock.sleep(seconds_to_fail)
        return 503, b""

    client = Client(Connection("web", serve(answer).url))
    for _ in range(8):
        with pytest.raises(MingciError, match="HTTP 503 Service Unavailable"):
            client.get("", dict)
    assert 60 < clock.now < 100


def test_a_service_is_tried_again_some_time_after_it_was_down(serve, clock):
    server = serve(lambda _: (500, b""))
    client = Client(Connection("web", server.url))
    with pytest.raises(MingciError):
        client.get("", list)
    server.answer = lambda _: (200, [1])
    clock.sleep(120)
    assert client.get("", list) == [1]


@pytest.mark.parametrize("as_header", [str, lambda wait: formatdate(time() + wait, usegmt=True)])
def test_retry_after_is_honoured(serve, clock, as_header):
    server = serve(in_turn((429, b"", {"Retry-After": as_header(60)}), (200, [1])))
    assert Client(Connection("web", server.url)).get("", list) == [1]
    assert 50 < clock.now <= 60


def test_a_retry_after_of_an_hour_is_reported_and_not_slept(serve, clock):
    server = serve(lambda _: (429, b"", {"Retry-After": "3600"}))
    with pytest.raises(MingciError, match=r"429.*3600 s"):
        Client(Connection("web", server.url)).get("", list)
    assert (clock.now, len(server.requests)) == (0, 1)


def test_requests_are_paced(serve, clock):
    server = serve(lambda _: (200, [clock.now]))
    client = Client(Connection("web", server.url, requests_per_second=4))
    moments = [client.get("", list)[0] for _ in range(4)]
    assert [b - a for a, b in pairwise(moments)] == [0.25] * 3


def trickle():
    while not threading.Event().wait(0.005):
        yield b" "


@pytest.mark.parametrize(
    "answer", [lambda _: (200, trickle()), lambda _: (threading.Event().wait(0.5) or 200, b"")]
)
def test_silence_and_a_trickle_both_time_out(serve, backoff, answer):
    client = Client(Connection("web", serve(answer).url, timeout=0.02), backoff=backoff)
    with pytest.raises(MingciError, match=r"timed out after 0\.02 s"):
        client.get("", list)


def test_a_server_that_never_answered_fails_at_once_and_one_that_did_is_waited_for(serve, clock):
    server = serve(lambda _: (200, []))
    old, new = (Client(Connection("web", server.url)) for _ in range(2))
    old.get("", list)
    server.stop()
    with pytest.raises(MingciError, match="cannot be reached: Connection refused"):
        new.get("", list)
    assert clock.now == 0
    with pytest.raises(MingciError, match=r"keeps failing.*Connection refused"):
        old.get("", list)


def test_a_redirect_is_not_followed(serve):
    elsewhere = serve(lambda _: (200, []))
    server = serve(lambda _: (307, b"", {"Location": elsewhere.url}))
    with pytest.raises(MingciError, match="307"):
        Client(Connection("web", server.url), secret="key").get("", list)
    assert not elsewhere.requests


def test_the_argument_beats_the_environment_and_both_beat_netrc(serve, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login someone password else")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("MINGCI_BACKEND_SECRET", "admin:密码:1\n")
    connection = Connection("web", serve(lambda each: (200, [each.headers["Authorization"]])).url)
    token = base64.b64encode("admin:密码:1".encode()).decode()
    assert Client(connection).get("", list) == [f"Basic {token}"]
    assert Client(connection, secret="key").get("", list) == ["Bearer key"]


@pytest.mark.parametrize("secret", ["admin:hunter2", "hunter2", "hunter2\r\nX: y", "hunter2密"])
@pytest.mark.parametrize("status", [200, 400, 401, 500])
def test_a_secret_reaches_no_error_log_or_cache(
    searxng, serve, connect, caplog, tmp_path, secret, status
):
    def echo(request):
        if "海洋" in request.params["q"]:
            return searxng.answer(request)
        said = f"{request.headers['Authorization']} {secret}"
        return status, {"results": [], "unresponsive_engines": [["baidu", said]]}

    caplog.set_level(logging.DEBUG)
    with pytest.raises(MingciError) as caught:
        connect("searxng", serve(echo).url, secret=secret, concurrency=1).counts(["海洋", "沙漠"])
    told = "".join(traceback.format_exception(caught.value)) + caplog.text
    kept = b"".join(path.read_bytes() for path in tmp_path.glob("cache/*"))
    for form in (b"hunter2", base64.b64encode(secret.encode())):
        assert form not in told.encode() + kept
    assert "\n" not in str(caught.value)
