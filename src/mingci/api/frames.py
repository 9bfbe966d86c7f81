"""Python callers get DataFrames. Commands take the Arrow table, and so never load pandas."""

from collections.abc import Callable
from functools import update_wrapper
from typing import TYPE_CHECKING, Generic, ParamSpec

import pyarrow as pa

if TYPE_CHECKING:
    import pandas as pd

P = ParamSpec("P")


class Tabular(Generic[P]):
    """Decorates a function that returns an Arrow table, which stays available as `.arrow`."""

    def __init__(self, function: Callable[P, pa.Table]) -> None:
        self.arrow = function
        update_wrapper(self, function)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> "pd.DataFrame":
        frame: pd.DataFrame = self.arrow(*args, **kwargs).to_pandas()
        return frame
