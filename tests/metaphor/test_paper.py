import numpy as np
import pyarrow as pa

from mingci.metaphor.paper import correct


def test_the_correction_works_in_one_direction_and_only_on_a_majority():
    clusters = [0, 0, 0, 1, 1, 1, 2, 2, 3, None]
    said = np.array([1, 0, 0, 1, 1, 0, 1, 0, 1, 1], bool)
    table = pa.table({"cluster": clusters, "is_member": [True] * 10})
    corrected = correct(table, said, table.slice(0, 9), said[:9])
    assert corrected.tolist() == [0, 0, 0, 1, 1, 0, 1, 0, 1, 1]


def test_a_guest_votes_for_itself_alone():
    guests = pa.table({"cluster": [0, 1, 1], "is_member": [False] * 3})
    voters = pa.table({"cluster": [0, 1, 1]})
    assert correct(guests, np.ones(3, bool), voters, np.zeros(3, bool)).tolist() == [1, 0, 0]
