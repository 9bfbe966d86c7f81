"""The garbage collector's pace in our own processes. A caller's process is left as it is."""

import gc


def collect_seldom() -> None:
    """Imports and stages make millions of objects and few cycles, which Python keeps scanning."""
    gc.set_threshold(200_000)
