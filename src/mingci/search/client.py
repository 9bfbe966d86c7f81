"""HTTP for every remote backend: credentials, time-outs, pacing and retries."""

import base64
import logging
import math
import os
import random
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TypeVar

import msgspec
import requests
import urllib3
from requests.adapters import HTTPAdapter

from mingci.errors import MingciError
from mingci.search.connection import SECRET_VARIABLE, Backoff, Connection

T = TypeVar("T")

MAX_REPLY_BYTES = 1 << 29

_log = logging.getLogger(__name__)


class TransientError(Exception):
    """A failure that another attempt may mend. `Client.retry` catches it."""

    def __init__(self, cause: str, *, mend: str = "Check the service", wait: float = 0) -> None:
        super().__init__(cause)
        self.mend, self.wait = mend, wait


class RefusedError(MingciError):
    """A status that another attempt would not change."""

    # The default lets the error be unpickled, when it crosses from a worker process.
    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


def is_transient(status: int) -> bool:
    return status in (408, 429) or status >= 500


class Client:
    """Speaks JSON with one service, from any number of threads."""

    def __init__(
        self,
        connection: Connection,
        *,
        secret: str | None = None,
        key_header: tuple[str, str] = ("Authorization", "Bearer {}"),
        backoff: Backoff | None = None,
    ) -> None:
        self._url = connection.url.rstrip("/")
        self.service = f"{connection.name} at {self._url}"
        self._timeout = connection.timeout
        self._interval = 1 / (connection.requests_per_second or math.inf)
        self._backoff = backoff or Backoff()
        self._session = requests.Session()
        self._session.mount(self._url, HTTPAdapter(pool_maxsize=connection.concurrency or 1))
        self._secrets: list[str] = []
        if secret := (secret or os.environ.get(SECRET_VARIABLE, "")).strip():
            self._authorise(secret, key_header)
        self._lock = threading.Lock()
        self._last_sent = self._last_answered = self._paused_until = self._down_until = -math.inf
        self._why_down = ""

    def get(self, path: str, reply: type[T], *, params: Mapping[str, str | int] = {}) -> T:
        return self.retry(lambda: self.send("GET", path, reply, params=params))

    def request(self, method: str, path: str, reply: type[T], *, json: object = None) -> T:
        body = None if json is None else msgspec.json.encode(json)
        return self.retry(lambda: self.send(method, path, reply, body=body))

    def retry(self, attempt: Callable[[], T]) -> T:
        """Repeat `attempt` while it raises TransientError and the service does not seem down."""
        backoff, started, failures = self._backoff, time.monotonic(), 0
        # Once one request has given up, those behind it do not each wait as long again.
        while time.monotonic() >= self._down_until:
            try:
                answer = attempt()
            except TransientError as error:
                now, failures = time.monotonic(), failures + 1
                delay = min(backoff.first * 2 ** (failures - 1), backoff.longest)
                delay = max(delay * random.uniform(0.5, 1), error.wait)
                deadline = max(started, self._last_answered) + backoff.patience
                if failures >= backoff.attempts or now + delay > deadline:
                    self._why_down = self.describe(
                        f"keeps failing: {error}. {error.mend} and run again."
                    )
                    self._down_until = now + backoff.patience
                    break
                with self._lock:
                    self._paused_until = max(self._paused_until, now + error.wait)
                _log.debug("%s", self.describe(f"failed: {error}. Trying again in {delay:.1f} s."))
                time.sleep(delay)
            else:
                self._last_answered = time.monotonic()
                return answer
        raise MingciError(self._why_down)

    def send(
        self,
        method: str,
        path: str,
        reply: type[T],
        *,
        params: Mapping[str, str | int] = {},
        body: bytes | None = None,
        content_type: str = "application/json",
    ) -> T:
        """One attempt. A reply that does not have the shape of `reply` is a transient failure."""
        self._wait_for_turn()
        deadline = time.monotonic() + self._timeout
        try:
            with self._session.request(
                method,
                f"{self._url}/{path}",
                params=params,
                data=body,
                headers={"Content-Type": content_type} if body else {},
                timeout=self._timeout,
                stream=True,
                # A redirect could carry a key to another host.
                allow_redirects=False,
            ) as response:
                content = _read(response, deadline)
        except (OSError, urllib3.exceptions.HTTPError) as error:
            raise self._network_error(error) from None
        if not 200 <= response.status_code < 300:
            raise self._status_error(response, content)
        try:
            return msgspec.json.decode(content, type=reply)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            cause = f"HTTP {response.status_code} with a malformed reply ({error})"
            raise TransientError(cause, mend="Check the URL and the service") from None

    def describe(self, event: str) -> str:
        """One line about the service, less any secret that the service echoed."""
        return f"{self.service} {' '.join(self._conceal(event).split())}"

    def _conceal(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text

    def _authorise(self, secret: str, key_header: tuple[str, str]) -> None:
        if not secret.isprintable() or not (":" in secret or secret.isascii()):
            raise MingciError(f"The backend's secret is malformed: check {SECRET_VARIABLE}.")
        token, password = base64.b64encode(secret.encode()).decode(), secret.partition(":")[2]
        self._secrets = [each for each in (token, secret, password) if each]
        if ":" in secret:
            header = {"Authorization": f"Basic {token}"}
        else:
            header = {key_header[0]: key_header[1].format(secret)}

        def authorise(request: requests.PreparedRequest) -> requests.PreparedRequest:
            request.headers.update(header)
            return request

        # As a plain header it would give way to ~/.netrc.
        self._session.auth = authorise

    def _wait_for_turn(self) -> None:
        while True:
            with self._lock:
                now = time.monotonic()
                wait = max(self._last_sent + self._interval, self._paused_until) - now
                if wait <= 0:
                    self._last_sent = now
                    return
            time.sleep(wait)

    def _network_error(self, error: BaseException) -> Exception:
        while cause := error.__cause__ or error.__context__:
            is_unreachable = isinstance(error, urllib3.exceptions.NewConnectionError)
            is_untrusted = isinstance(error, requests.exceptions.SSLError)
            # A service that has never answered is more likely mistyped than restarting.
            if (is_unreachable or is_untrusted) and self._last_answered == -math.inf:
                mend = "the service is up" if is_unreachable else "REQUESTS_CA_BUNDLE has its CA"
                reason = _root_cause(cause)
                return MingciError(
                    self.describe(f"cannot be reached: {reason}. Check the URL, and that {mend}.")
                )
            error = cause
        if isinstance(error, TimeoutError):
            return TransientError(f"timed out after {self._timeout:g} s")
        return TransientError(f"the connection failed ({_root_cause(error)})")

    def _status_error(self, response: requests.Response, content: bytes) -> Exception:
        code = response.status_code
        status = f"HTTP {code} {response.reason}"
        if is_transient(code):
            wait = 0.0
            with suppress(urllib3.exceptions.InvalidHeader):
                wait = urllib3.Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
            return TransientError(
                f"{status}, retry after {wait:.0f} s" if wait else status, wait=wait
            )
        if code in (401, 403):
            event = f"answered {status}. Put user:password or a valid key in {SECRET_VARIABLE}."
        elif code < 400:
            event = f"answered {status}. Give the URL that it redirects to."
        else:
            detail = self._conceal(content.decode(errors="replace"))[:200]
            event = f"answered {status} ({detail}). Check the URL and the backend's name."
        return RefusedError(self.describe(event), code)


def _read(response: requests.Response, deadline: float) -> bytes:
    """The body. The time-out of `requests` alone would let a trickle go on for ever."""
    content = bytearray()
    while chunk := response.raw.read1(1 << 20, decode_content=True):
        content += chunk
        if time.monotonic() > deadline:
            raise TimeoutError
        if len(content) > MAX_REPLY_BYTES:
            raise TransientError(f"a reply of more than {MAX_REPLY_BYTES >> 20} MB")
    return bytes(content)


def _root_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return getattr(error, "strerror", None) or type(error).__name__
