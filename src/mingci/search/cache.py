"""The lasting cache of one service's answers, which threads and processes can share."""

import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import msgspec
import xxhash

from mingci.errors import MingciError
from mingci.search.connection import Connection

Query = tuple[str | int, ...]

_FORMAT = 1
_SCHEMA = """
CREATE TABLE IF NOT EXISTS answers (
    revision TEXT, query TEXT, answered_at REAL, answer BLOB, PRIMARY KEY (revision, query)
)"""


class QueryCache:
    def __init__(self, folder: Path, connection: Connection) -> None:
        service = (_FORMAT, connection.name, connection.url.rstrip("/"), connection.index)
        self.path = folder / f"{xxhash.xxh3_64_hexdigest(msgspec.json.encode(service))}.sqlite3"
        self._max_age = connection.max_age_days * 24 * 60 * 60

    def period(self) -> int:
        """A number that grows by one each time that the age limit passes."""
        return int(time.time() // self._max_age)

    def get(self, queries: Sequence[Query], *, revision: str = "") -> dict[Query, Any]:
        """The answers that there are, of this revision and within the age limit."""
        keys = {_json(query): query for query in queries}
        with self._transaction() as database:
            rows = database.execute(
                "SELECT query, answer FROM answers WHERE revision = ? AND answered_at > ?"
                " AND query IN (SELECT value FROM json_each(?))",
                (revision, time.time() - self._max_age, _json(list(keys))),
            )
            return {keys[key]: msgspec.msgpack.decode(answer) for key, answer in rows}

    def put(self, answers: Mapping[Query, object], *, revision: str = "") -> None:
        now = time.time()
        rows = [
            (revision, _json(query), now, msgspec.msgpack.encode(answer))
            for query, answer in answers.items()
        ]
        with self._transaction() as database:
            database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?)", rows)

    def drop_other_revisions(self, revision: str) -> None:
        with self._transaction() as database:
            # Unlike !=, two ranges can use the key.
            database.execute(
                "DELETE FROM answers WHERE revision < :kept OR revision > :kept", {"kept": revision}
            )

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=120)) as database, database:
                database.execute(_SCHEMA)
                yield database
        except (OSError, sqlite3.Error) as error:
            raise MingciError(
                f"Cannot use the query cache {self.path}: {error}. "
                "Check the disk, or delete the file if it is damaged."
            ) from None


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
