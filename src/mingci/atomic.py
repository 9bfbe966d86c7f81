"""Files that appear whole or not at all."""

import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from mingci.errors import MingciError


def check_output(path: Path, *, inputs: Sequence[Path] = ()) -> None:
    """Refuse a path that is one of `inputs`, under any name, or that is no ordinary file."""
    if not path.exists():
        return
    if not path.is_file():
        raise MingciError(f"Cannot write {path}: it is a folder or a device. Name a file.")
    sources = (Path("/dev/stdin") if str(source) == "-" else source for source in inputs)
    if any(source.exists() and path.samefile(source) for source in sources):
        raise MingciError(f"Writing {path} would overwrite an input. Choose another name.")


@contextmanager
def replacing(path: Path, *, inputs: Sequence[Path] = ()) -> Iterator[Path]:
    """A path to write to, not yet made, which becomes `path` if the block ends without error."""
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        check_output(path, inputs=inputs)
        target.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        with suppress(FileNotFoundError):
            temporary.chmod(target.stat().st_mode)
        temporary.replace(target)
    except OSError as error:
        raise MingciError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Check its folder, the permissions and the free space."
        ) from error
    finally:
        with suppress(OSError):
            temporary.unlink()
