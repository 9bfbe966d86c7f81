"""The files inside gzip and ZIP archives."""

import io
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO
from zipfile import ZipInfo

from mingci.corpus.files import reason_to_skip
from mingci.tables.reading import WORKBOOK_SUFFIXES
from mingci.tables.streams import UnreadableError, as_text, open_gzip, open_zip, suffix_of

ARCHIVE_SUFFIXES = frozenset({".gz", ".zip"})
MAX_ARCHIVE_DEPTH = 3

# These are read from the end and out of order, which a stream being unpacked is too slow for.
_RANDOM_ACCESS = {".zip", ".docx", ".parquet", *WORKBOOK_SUFFIXES}
_UTF8_FLAG = 1 << 11


def unpack(
    stream: IO[bytes], name: str, suffix: str, skipped: Counter[str], *, depth: int = 0
) -> Iterator[tuple[IO[bytes], str, str]]:
    """Each file within, as (stream, name, suffix). A file that is no archive gives itself."""
    if suffix not in ARCHIVE_SUFFIXES:
        yield stream, name, suffix
        return
    if depth == MAX_ARCHIVE_DEPTH:
        raise UnreadableError(f"archives are nested over {depth} deep. Unpack it first.")
    for member, inner, inner_suffix in _members(stream, name, suffix, skipped):
        with member, _readable(member, inner_suffix) as readable:
            yield from unpack(readable, inner, inner_suffix, skipped, depth=depth + 1)


def _members(
    stream: IO[bytes], name: str, suffix: str, skipped: Counter[str]
) -> Iterator[tuple[IO[bytes], str, str]]:
    if suffix == ".gz":
        inner_suffix = suffix_of(name[: -len(suffix)])
        yield open_gzip(stream), name, "" if inner_suffix == suffix else inner_suffix
        return
    archive = open_zip(stream)
    members = [member for member in archive.infolist() if not member.is_dir()]
    for inner, member in sorted(zip(_names(members), members, strict=True), key=lambda p: p[0]):
        if reason := reason_to_skip(inner, member.file_size):
            skipped[reason] += 1
        else:
            yield archive.open(member), f"{name}/{inner}", suffix_of(inner)


def _names(members: Sequence[ZipInfo]) -> list[str]:
    """Chinese Windows writes names in its own code page, which `zipfile` takes for CP437."""
    legacy = [member.filename for member in members if not member.flag_bits & _UTF8_FLAG]
    decoded = {}
    with suppress(UnreadableError, ValueError):
        text = as_text(io.BytesIO("\n".join(legacy).encode("cp437"))).read()
        decoded = dict(zip(legacy, text.split("\n"), strict=True))
    return [decoded.get(member.filename, member.filename) for member in members]


@contextmanager
def _readable(stream: IO[bytes], suffix: str) -> Iterator[IO[bytes]]:
    if suffix not in _RANDOM_ACCESS:
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy
