import gzip
import io
import json
import logging
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mingci.errors import MingciError
from mingci.tables.inputs import (
    read_attributes,
    read_labels,
    read_measure_words,
    read_nouns,
    read_phrases,
    read_words,
)

CLEAN = "id,phrase,label\n007,知識海洋,metaphor\n008,熱帶沙漠,literal\n"
ROWS = [
    {"id": "007", "phrase": "知識海洋", "label": "metaphor"},
    {"id": "008", "phrase": "熱帶沙漠", "label": "literal"},
]


@pytest.fixture
def saved(tmp_path):
    def save(text, name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


def workbook(path, *sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030", "big5"])
def test_encodings(saved, encoding):
    assert read_labels(saved(CLEAN, encoding=encoding)).to_pylist() == ROWS


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        *(CLEAN.replace(",", delimiter) for delimiter in "\t;|，"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("phrase,label", " Phrase ,ＬＡＢＥＬ"),
        CLEAN.replace("phrase,label", "短语,标签"),
        CLEAN.replace("phrase,label", "短語,標籤"),
        "隐喻标注表\n\n" + CLEAN,
        "短语,,\n导出日期,2024-03-01,\n" + CLEAN,
        CLEAN.replace("\n", "\n\n,,\n\u3000\n"),
        CLEAN.replace("知識海洋", "\u3000知識海洋\xa0\0"),
        CLEAN.replace("知識海洋", '"知識海洋"'),
        CLEAN.replace("literal", "literal,"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("label", "label,"),
        f"```csv\n{CLEAN}```\n",
        *(
            CLEAN.replace("metaphor", yes).replace("literal", no)
            for yes, no in [
                ("1", "0"),
                ("1.0", "０"),
                ("是", "否"),
                ("隐喻", "非隐喻"),
                ("TRUE", "False"),
                ("Metaphor", "non-metaphor"),
            ]
        ),
        "\n\n".join(map(json.dumps, ROWS)),
        json.dumps(ROWS, indent=2),
    ],
)
def test_untidy_forms_give_the_clean_result(saved, text):
    assert read_labels(saved(text)).to_pylist() == ROWS


def test_workbook_with_a_title_numbers_and_a_cover_sheet(tmp_path):
    rows = [["标注表"], [], [None, "id", "短语", "标签"], [None, "007", "知識海洋", 1]]
    path = workbook(tmp_path / "a.xlsx", [["说明"]], [*rows, [], [None, "008", "熱帶沙漠", False]])
    assert read_labels(path).to_pylist() == ROWS


def test_every_sheet_with_the_header_is_read(tmp_path):
    path = workbook(tmp_path / "a.xlsx", [["noun"], ["狗"]], [["类别", "名词"], ["车辆", "汽车"]])
    assert read_nouns(path).to_pydict() == {"noun": ["狗", "汽车"], "class": ["", "车辆"]}


def test_gzip_and_standard_input(tmp_path, monkeypatch):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    assert read_labels(tmp_path / "a.csv.gz").to_pylist() == ROWS
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode("gb18030"))))
    assert read_labels(Path("-")).to_pylist() == ROWS


def test_json_and_parquet_keep_their_types(saved, tmp_path):
    rows = [{"id": 2**60, "phrase": "知识海洋", "date": "2024-03-01", "tags": ["a"], "p": 0.5}]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "a.parquet")
    assert read_phrases(saved(json.dumps(rows[0]), "a.jsonl")).to_pylist() == rows
    assert read_phrases(tmp_path / "a.parquet").to_pylist() == rows


def test_json_of_mixed_types_nan_and_half_an_emoji(saved):
    text = '{"id":7,"phrase":"海洋","p":NaN}\n{"id":"007","phrase":"沙漠\\ud83d"}\n'
    assert read_phrases(saved(text, "a.jsonl")).to_pydict() == {
        "id": ["7", "007"],
        "phrase": ["海洋", "沙漠\ufffd"],
        "p": [None, None],
    }


def test_a_type_that_changes_late_in_a_long_json_file(saved):
    text = '{"id":7,"child":"海","parent":"海"}\n' * 40_000 + '{"id":"007","child":"河"}\n'
    table = read_phrases(saved(text, "a.jsonl"))
    assert table["id"][0].as_py() == "7"
    assert table[40_000:].to_pylist() == [{"id": "007", "child": "河", "parent": ""}]


@pytest.mark.parametrize("head", ["", "phrase\n", "短语\n", "我的词表\n\n短语\n"])
@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_bare_list(saved, head, name):
    table = read_phrases(saved(head + "知识海洋\n\n你好，世界\n", name))
    assert table.to_pydict() == {"phrase": ["知识海洋", "你好，世界"]}


def test_a_header_word_inside_a_bare_list_is_an_entry(saved):
    assert read_nouns(saved("狗\n名词\n猫\n"))["noun"].to_pylist() == ["狗", "名词", "猫"]


def test_edges_and_other_columns_stay_as_typed(saved):
    table = read_phrases(saved("Note,下位词,上位词,Note\n 1.50 ,知识海洋 ,海洋,NA\n备注,,,\n"))
    assert table.to_pydict() == {
        "Note": [" 1.50 ", "备注"],
        "child": ["知识海洋", ""],
        "parent": ["海洋", ""],
        "Note_4": ["NA", ""],
    }


def test_pairs_with_and_without_a_header(saved):
    expected = {"noun": ["狗"], "measure_word": ["只"]}
    assert read_measure_words(saved("狗\t只\n", "a.txt")).to_pydict() == expected
    assert read_measure_words(saved("量词,名词\n只,狗\n")).to_pydict() == expected
    attributes = read_attributes(saved("源域词,属性\n海洋,浩瀚\n"))
    assert attributes.to_pydict() == {"source_word": ["海洋"], "attribute": ["浩瀚"]}


def test_words_from_a_jieba_dictionary_or_a_table(saved):
    dictionary = saved("云计算 5 n\n创新办 3\n凱特琳 nz\n台中\n云计算\n", "dict.txt")
    assert read_words(dictionary) == ["云计算", "创新办", "凱特琳", "台中"]
    assert read_words(saved("频次,Source Word\n3,海洋\n")) == ["海洋"]


def test_skipped_rows_are_counted_by_reason(saved, caplog):
    with caplog.at_level(logging.INFO):
        table = read_labels(saved("标题\n" + CLEAN + "\n009,文化沙漠,\n010,,1\n"))
    assert table.to_pylist() == ROWS
    assert caplog.messages[0].endswith(
        "rows above the header: 1, empty rows: 1, rows with no phrase: 1, rows with no label: 1"
    )


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", f"标题\n{CLEAN}\n009,文化沙漠,也许\n", "Row 6 .* '也许'"),
        ("a.csv", CLEAN + "009,文化沙漠,-1\n", "Row 4 .* '-1'"),
        ("a.csv", CLEAN + "009,文化,沙漠,1\n", "row 4 has 4 cells"),
        ("a.csv", CLEAN + '009,"文化沙漠,1\n010,人海,1\n', "row 4 .* quotation mark"),
        ("a.csv", "phrase,label,Label\n人海,1,0\n", "two columns are called 'label'"),
        ("a.csv", "term,gold\n人海,1\n", "needs a header with 'phrase' and 'label'.* 'term'"),
        ("a.txt", "人海\n", "needs a header"),
        ("a.jsonl", '{"phrase":"人海","label":1}\n{"phrase":\n', "line 2 is not valid JSON"),
        ("a.jsonl", '{"phrase":"人海","label":1}\n3\n', "row 2 is not a JSON object"),
        ("a.xlsx", CLEAN, "workbook"),
        ("a.parquet", CLEAN, "Parquet"),
        ("a.csv.gz", CLEAN, "gzip"),
        ("a.csv", "%PDF-1.4\n", "not text"),
    ],
)
def test_a_bad_file_gets_one_line_with_its_name_and_the_cause(saved, name, text, cause):
    with pytest.raises(MingciError, match=cause) as raised:
        read_labels(saved(text, name))
    assert name in str(raised.value)
    assert "\n" not in str(raised.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(MingciError, match=r"absent\.csv: No such file"):
        read_phrases(tmp_path / "absent.csv")


def test_the_samples_are_readable():
    samples = Path(__file__).parents[2] / "data" / "samples"
    assert read_phrases(samples / "phrases.csv")["id"][0].as_py() == "007"
    assert read_phrases(samples / "edges.csv").column_names == ["id", "child", "parent"]
    assert read_labels(samples / "labels.tsv")["label"][0].as_py() == "metaphor"
    assert read_nouns(samples / "nouns.csv")["class"][0].as_py() == "动物"


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [["类别", "名词"], [], ["动物", "狗"], [None, "猫"], [None, "汽车"]]:
        book.active.append(row)
    for cells in ("A1:A2", "B1:B2", "A3:A4"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    table = read_nouns(tmp_path / "a.xlsx")
    assert table.to_pydict() == {"class": ["动物", "动物", ""], "noun": ["狗", "猫", "汽车"]}
