import os
from itertools import count

import pytest

from mingci.threads import MAX_THREADS, side_by_side


@pytest.mark.parametrize("cores", [1, 2, 64])
def test_results_keep_their_order_and_few_items_are_taken_ahead(cores, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: cores)
    assert list(side_by_side(str, range(7))) == [(each, str(each)) for each in range(7)]
    endless = count()
    next(side_by_side(str, endless))
    assert next(endless) == min(cores, MAX_THREADS)
