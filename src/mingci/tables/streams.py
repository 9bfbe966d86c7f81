"""Bytes as text, within limits, with every failure put down to a named file."""

import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import IO, TextIO, cast

import chardet
import pyarrow as pa

from mingci.errors import MingciError

CHUNK_CHARACTERS = 1 << 20
MAX_LINE_CHARACTERS = 1 << 28
MAX_UNPACKING_RATIO = 100
FREELY_UNPACKED_BYTES = 256 << 20

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "big5")
_SAMPLE_BYTES = 200_000
_ARCHIVE_FAULTS = (EOFError, NotImplementedError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


class UnreadableError(Exception):
    """A fault in a file, raised where its name is not known. `naming` adds the name."""


@contextmanager
def naming(name: object) -> Iterator[None]:
    """Turn what goes wrong in reading into a MingciError that names the file."""
    try:
        yield
    except UnreadableError as error:
        raise MingciError(f"Cannot read {name}: {error}") from error
    except UnicodeError as error:
        raise MingciError(
            f"Cannot read {name}: it is damaged or mixes encodings. Save it again as UTF-8."
        ) from error
    except (OSError, pa.ArrowException, *_ARCHIVE_FAULTS) as error:
        cause = " ".join(str(getattr(error, "strerror", None) or error).split()).rstrip(".")
        raise MingciError(f"Cannot read {name}: {cause}. Check the path and the file.") from error


def suffix_of(name: str) -> str:
    return PurePath(name).suffix.lower()


def as_text(stream: IO[bytes]) -> TextIO:
    """The stream decoded, with its line ends as they were written."""
    encoding = chardet.detect(
        stream.read(_SAMPLE_BYTES),
        include_encodings=_ENCODINGS,
        no_match_encoding="utf-8",
        compat_names=False,
        prefer_superset=False,
    )["encoding"]
    if encoding is None:
        raise UnreadableError("it is not text in UTF-8, UTF-16, GB18030 or Big5. Save it as UTF-8.")
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding, newline="")


def read_lines(text: TextIO, size: int = CHUNK_CHARACTERS) -> str:
    """`size` characters, and on to the end of the line."""
    start = text.read(size)
    rest = text.readline(MAX_LINE_CHARACTERS)
    if len(rest) == MAX_LINE_CHARACTERS:
        raise UnreadableError(f"a line is over {MAX_LINE_CHARACTERS:,} characters. Break it up.")
    return start + rest


def split_lines(chunk: str) -> list[str]:
    """Lines with their ends. `str.splitlines` would also cut at U+2028 and the like."""
    return io.StringIO(chunk, newline="").readlines()


def open_zip(stream: IO[bytes]) -> zipfile.ZipFile:
    """A ZIP, DOCX or XLSX file. No member is ever read past the size that it declares."""
    archive = zipfile.ZipFile(stream)
    members = archive.infolist()
    if any(member.flag_bits & 1 for member in members):
        raise UnreadableError("it has a password. Unpack it first.")
    check_unpacking(sum(member.file_size for member in members), stream.seek(0, io.SEEK_END))
    return archive


def open_gzip(stream: IO[bytes]) -> IO[bytes]:
    return cast(IO[bytes], io.BufferedReader(_BoundedGzip(stream), 1 << 16))


class _BoundedGzip(gzip.GzipFile):
    """Gzip declares no size to be trusted, so the limit is checked as it unpacks."""

    def __init__(self, packed: IO[bytes]) -> None:
        super().__init__(fileobj=packed, mode="rb")
        self._packed = packed

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        check_unpacking(self.tell(), self._packed.tell())
        return data


def check_unpacking(unpacked: int, packed: int) -> None:
    if unpacked > max(FREELY_UNPACKED_BYTES, MAX_UNPACKING_RATIO * packed):
        raise UnreadableError(
            f"it unpacks to over {FREELY_UNPACKED_BYTES >> 20} MB and {MAX_UNPACKING_RATIO} times "
            "its size. If you trust it, unpack it first."
        )
