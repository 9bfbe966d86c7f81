import csv
import io
from collections import Counter
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from mingci.tables import delimited, streams
from mingci.tables.headers import Layout

LAYOUT = Layout({"phrase": []}, [["phrase"]])


def read(text, delimiter):
    stream = io.StringIO(text, newline="")
    rows = []
    for table, first in delimited.read_delimited(stream, LAYOUT, Counter(), delimiter=delimiter):
        assert first == len(rows) + 2
        rows += [list(row.values()) for row in table.to_pylist()]
    return rows


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(st.lists(st.text('海洋😀a ,;"\r\n\u2028', max_size=5), max_size=3), max_size=8),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from([1, 7, 1000]),
)
def test_any_chunking_equals_the_csv_module(rows, quoting, chunk):
    file = io.StringIO()
    csv.writer(file, quoting=quoting).writerows([["id", "phrase", "note"], *rows])
    with patch.object(streams.read_lines, "__defaults__", (chunk,)):
        assert read(file.getvalue(), ",") == [[*row, "", "", ""][:3] for row in rows]


def test_quotation_marks_in_unquoted_tsv_are_text():
    for rows in (
        [["人海", '"人海"是个比喻'], ["沙漠", "很大"]],
        [["人海", '"他说'], ["沙漠", '很大"']],
        [["人海", '"他说'], ["沙漠", "很大"]],
    ):
        assert read("phrase\tsentence\n" + "\n".join(map("\t".join, rows)), "\t") == rows


def test_quoted_tsv_from_a_spreadsheet():
    assert read('phrase\tnote\n人海\t"甲\n""乙"""\n', "\t") == [["人海", '甲\n"乙"']]
