"""Servers on loopback: a scripted one, SearXNG's protocol, and faults to put before either."""

import json
import threading
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from math import inf
from urllib.parse import parse_qsl, urlsplit

import pytest

from mingci.corpus.characters import normalise
from mingci.search.registry import Backoff, Connection, open_backend

pytest.register_assert_rewrite("mingci.search.contract")


@dataclass
class Request:
    method: str
    target: str
    headers: dict
    body: bytes

    @property
    def params(self):
        return dict(parse_qsl(urlsplit(self.target).query))


class Handler(BaseHTTPRequestHandler):
    """Sends `server.answer(request)`: a status, a body (JSON, bytes or chunks) and any headers."""

    def handle_any(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, self.path, dict(self.headers), body)
        self.server.requests.append(request)
        status, body, *rest = self.server.answer(request)
        if isinstance(body, dict | list):
            body = json.dumps(body).encode()
        with suppress(OSError):
            self.send_response(status)
            for name, value in dict(*rest).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.writelines([body] if isinstance(body, bytes) else body)

    do_GET = do_POST = do_PUT = do_DELETE = handle_any  # noqa: N815

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer, self.requests = answer, []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()


class SearXNG:
    """The /search route as SearXNG's webapp.py, webutils.py and query.py have it.

    Its one engine is as loose as the web's: any page with every character of the query matches.
    """

    def __init__(self, texts):
        self.texts, self.formats, self.unresponsive = texts, ["html", "json"], []

    def __call__(self, request):
        if urlsplit(request.target).path != "/search":
            return 404, b"<h1>Page not found</h1>"
        form = request.params
        if form.get("format", "html") not in self.formats:
            return 403, b"<h1>Forbidden</h1>"
        if not form.get("q"):
            return 400, {"error": "No query"}
        if any(word[0] in "!:<" for word in form["q"].split()):
            return 302, b"", {"Location": "/obeyed-an-operator"}
        wanted = set(form["q"]) - set('" ')
        results = [
            {"url": f"https://example.org/{row}", "title": "新闻", "content": text, "score": 1.0}
            for row, text in enumerate(self.texts)
            if wanted <= set(normalise([text])[0]) and not self.unresponsive
        ]
        start = (int(form.get("pageno", 1)) - 1) * 10
        return 200, {
            "query": form["q"],
            "results": results[start : start + 10],
            **{name: [] for name in ("answers", "corrections", "infoboxes", "suggestions")},
            "unresponsive_engines": self.unresponsive,
        }


class Faults:
    """Spoils every third reply, after the service has done the work."""

    KINDS = ("429", "500", "503", "time-out", "cut", "truncated", "html", "wrong shape")

    def __init__(self, answer, *, stall):
        self.answer, self.stall, self.seen = answer, stall, Counter()
        self.numbers, self.lock = count(), threading.Lock()

    def __call__(self, request):
        status, body = self.answer(request)
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        with self.lock:
            if next(self.numbers) % 3:
                return status, body
            kind = self.KINDS[self.seen.total() % len(self.KINDS)]
            self.seen[kind] += 1
        if kind == "time-out":
            threading.Event().wait(self.stall)
        return {
            "429": (429, b"Too Many Requests", {"Retry-After": "0"}),
            "500": (500, {"error": "search error"}),
            "503": (503, b"", {"Retry-After": "soon"}),
            "time-out": (status, b""),
            "cut": (status, body[:5], {"Content-Length": len(body)}),
            "truncated": (200, body[:-1]),
            "html": (200, "<h1>请登录</h1>".encode("gbk")),
            "wrong shape": (200, {}),
        }[kind]


@pytest.fixture(autouse=True)
def no_ambient_settings(monkeypatch):
    monkeypatch.delenv("MINGCI_BACKEND_SECRET", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def serve():
    servers = []

    def start(answer):
        servers.append(Server(answer))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def searxng(serve):
    from mingci.search.contract import TEXTS

    return serve(SearXNG(TEXTS))


@pytest.fixture
def faults():
    return Faults


@pytest.fixture
def backoff():
    return Backoff(first=0.001, longest=0.005)


@pytest.fixture
def connect(tmp_path, backoff):
    """Open a backend as a new run would, without the waiting."""

    def open_(name, url, *, cache="cache", secret=None, **options):
        connection = Connection(name, url, **{"requests_per_second": inf, **options})
        return open_backend(connection, cache=tmp_path / cache, secret=secret, backoff=backoff)

    return open_
