import csv
import datetime
import json
import os

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from mingci.errors import MingciError
from mingci.tables.inputs import read_phrases
from mingci.tables.writing import print_table, write_table

SUFFIXES = [".csv", ".tsv", ".xlsx", ".parquet", ".jsonl"]
TRICKY = ["=1+1", "'=1", "-5", "'-5", "+A1", "@x", "007", "<script>", "<r>&</r>", "_x0041_", "\t="]


@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(derandomize=True, deadline=None, max_examples=25)
@given(notes=st.lists(st.text("海😀 ,;\"'=-1\n\r\x1b", max_size=5), max_size=6))
def test_our_files_read_back_the_same(tmp_path_factory, suffix, notes):
    notes = notes + TRICKY
    table = pa.table({"phrase": ["知识海洋"] * len(notes), "=note": notes})
    path = tmp_path_factory.mktemp("out") / f"a{suffix}"
    write_table(table, path)
    assert read_phrases(path).to_pydict() == table.to_pydict()


def test_csv_has_a_byte_order_mark_and_no_formulas(tmp_path):
    cells = ["=1+1", "-2+3", "@SUM(A1)", "-5", "-1.5e-3", "007", "-"]
    write_table(pa.table({"=a": cells}), tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        written = [row[0] for row in csv.reader(file)]
    assert written == ["\ufeff'=a", "'=1+1", "'-2+3", "'@SUM(A1)", "-5", "-1.5e-3", "007", "-"]


@pytest.mark.parametrize("text", TRICKY)
@pytest.mark.parametrize("is_header", [False, True])
def test_xlsx_keeps_any_one_cell_or_header_as_text(tmp_path, text, is_header):
    name, cell = (text, "海") if is_header else ("note", text)
    write_table(pa.table({"phrase": ["知识海洋"], name: [cell]}), tmp_path / "a.xlsx")
    book = CalamineWorkbook.from_path(tmp_path / "a.xlsx")
    rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert rows == [["phrase", name], ["知识海洋", cell]]


def test_xlsx_keeps_text_as_text_and_numbers_as_numbers(tmp_path):
    row = {"a": "=1+1", "b": "007", "c": 0.5, "d": 3, "e": 2**60, "f": True, "g": float("nan")}
    write_table(pa.Table.from_pylist([row]), tmp_path / "a.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active[2]
    assert [cell.value for cell in cells] == ["=1+1", "007", 0.5, 3, str(2**60), True, None]
    assert cells[0].data_type == "s"


@pytest.mark.parametrize("column", [["海" * 32_768], pa.nulls(1 << 20)])
def test_what_a_sheet_cannot_hold_is_refused(tmp_path, column):
    with pytest.raises(MingciError, match="Write CSV"):
        write_table(pa.table({"phrase": column}), tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_no_rows(tmp_path, suffix):
    write_table(pa.table({"phrase": pa.array([], pa.string())}), tmp_path / f"a{suffix}")
    assert read_phrases(tmp_path / f"a{suffix}").to_pydict() == {"phrase": []}


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_never_overwritten(tmp_path, link):
    source = tmp_path / "in.csv"
    source.write_bytes(b"mine")
    link(source, tmp_path / "other.csv")
    for path in (source, tmp_path / "other.csv"):
        with pytest.raises(MingciError, match="overwrite an input"):
            write_table(pa.table({"a": [1]}), path, inputs=[source])
    assert source.read_bytes() == b"mine"


def test_an_unknown_suffix_lists_the_known(tmp_path):
    with pytest.raises(MingciError, match=r"\.csv, \.tsv, \.xlsx"):
        write_table(pa.table({"a": [1]}), tmp_path / "a.doc")


def test_printed_table_aligns_wide_characters_and_shows_controls(capsys):
    columns = {"phrase": ["知识海洋", "a\x1b[2J\n"], "score": [0.98765, None], "note": ["好", None]}
    print_table(pa.table(columns), "table")
    assert capsys.readouterr().out.splitlines() == [
        "phrase      score  note",
        "知识海洋    0.988  好",
        r"a\x1b[2J\n",
    ]


def test_printed_rows_of_every_type(capsys):
    table = pa.table(
        {
            "word": pa.array(["海洋"]).dictionary_encode(),
            "score": pa.array([0.3], pa.float32()),
            "date": pa.array([datetime.datetime(2024, 3, 1)], pa.timestamp("ns")),
            "near": [["人海"]],
            "metadata": pa.array([[("a", "b")]], pa.map_(pa.string(), pa.string())),
            "none": [None],
        }
    )
    print_table(table, "csv")
    print_table(table, "jsonl")
    header, row, line = capsys.readouterr().out.splitlines()
    assert header == "word,score,date,near,metadata,none"
    assert row == '海洋,0.3,2024-03-01,"[""人海""]","{""a"":""b""}",'
    assert list(json.loads(line).values()) == [
        *("海洋", 0.3, "2024-03-01T00:00:00", ["人海"], {"a": "b"}, None)
    ]
