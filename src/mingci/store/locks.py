"""File locks tell which processes live, since even kill -9 frees them."""

from pathlib import Path

from filelock import FileLock, Timeout


def is_locked(path: Path) -> bool:
    if not path.exists():
        return False
    try:
        # The wait sees out another process that is only asking the same.
        with FileLock(path).acquire(timeout=0.05, poll_interval=0.01):
            return False
    except Timeout:
        return True
