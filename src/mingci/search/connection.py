"""Where a remote backend is and how hard to press it. Nothing here is secret."""

import math
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from mingci.errors import MingciError

SECRET_VARIABLE = "MINGCI_BACKEND_SECRET"


@dataclass(frozen=True)
class Connection:
    name: str
    url: str
    index: str = "mingci"
    timeout: float = 20
    """Seconds that one request may take."""
    requests_per_second: float | None = None
    """None is the backend's own default, and infinity is no limit."""
    concurrency: int | None = None
    """Requests in flight at once. None is the backend's own default."""
    budget: int | None = None
    """The most queries that a run may send. Cached ones are free."""
    max_age_days: float = 30

    def __post_init__(self) -> None:
        if self.url:
            check_url(self.url)
        # Commas and stars would make one name stand for other people's indexes.
        if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,199}", self.index):
            raise MingciError(
                f"{self.index!r} cannot name an index: use lower-case letters, digits, - and _."
            )
        for name in ("timeout", "requests_per_second", "concurrency", "max_age_days"):
            value = getattr(self, name)
            if value is not None and not value > 0:
                raise MingciError(f"The backend's {name} is {value}: set it above 0.")
        if math.isinf(self.timeout):
            raise MingciError("The backend's timeout is infinite: set a number of seconds.")
        if self.budget is not None and self.budget < 0:
            raise MingciError(f"The backend's budget is {self.budget}: set it to 0 or more.")


@dataclass(frozen=True)
class Backoff:
    """Seconds between the attempts at a request. The wait doubles from `first` to `longest`."""

    first: float = 0.1
    longest: float = 8
    patience: float = 70
    """How long a service may answer nothing before it counts as down."""
    attempts: int = 20


def check_url(url: str) -> None:
    """Refuse a URL that is malformed or may hold a secret, without repeating it."""
    if re.search(r"[@?#;]", url):
        raise MingciError(
            "The backend URL holds a password or parameters: give the address alone, "
            f"and put user:password or the key in {SECRET_VARIABLE}."
        )
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or re.search(r"\s", url):
        raise MingciError("The backend URL is malformed: write it like http://localhost:9200.")
