"""What makes a process of our own start sooner. A caller's process is left as it is."""

import gc
import sys
from importlib.abc import MetaPathFinder


def collect_seldom() -> None:
    """Imports and stages make millions of objects and few cycles, which Python keeps scanning."""
    gc.set_threshold(200_000)


def hide_pandas() -> None:
    """pyarrow imports pandas if it can, on building its first array: half of a look-up's time."""
    sys.meta_path.insert(0, _WithoutPandas())


class _WithoutPandas(MetaPathFinder):
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)
