import gzip
import io
import json
import zipfile
from collections import Counter

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mingci.corpus import readers
from mingci.corpus.documents import DOCUMENTS
from mingci.corpus.files import find_files
from mingci.errors import MingciError
from mingci.tables import streams
from mingci.tables.writing import write_table

TEXT = "孩子們在知識的海\r\n洋裡遨遊。\r\n"


def tables(path, skipped=None):
    found = list(
        readers.read_documents(find_files([path])[0], Counter() if skipped is None else skipped)
    )
    assert all(table.schema == DOCUMENTS for table in found)
    return found


def documents(path, skipped=None):
    return [row for table in tables(path, skipped) for row in table.to_pylist()]


@pytest.fixture
def read(tmp_path):
    def save_and_read(name, content, skipped=None):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return documents(tmp_path / name, skipped)

    return save_and_read


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def tokens(document):
    text, starts = document["text"], document["token_starts"]
    words = [text[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)]
    return " ".join(map("/".join, zip(words, document["tags"], strict=True)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030", "big5"])
def test_a_text_file_is_one_document_as_written(read, encoding):
    (document,) = read("海洋.txt", TEXT.encode(encoding))
    assert list(document.values()) == ["海洋.txt", "海洋.txt", "海洋", TEXT, [], None, None]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".jsonl", ".parquet"])
@pytest.mark.parametrize("packing", ["", ".gz", ".zip"])
def test_tables_keep_other_columns_as_metadata(tmp_path, read, suffix, packing):
    columns = {
        "编号": ["007", "008", None],
        "Title": ["=标题", "空", None],
        "year": [2024, 2024, None],
        "正文": ["知识的\n海洋", "\u3000", "就业大军"],
        "outlet": [" 晨报", "晨报", "<script>"],
    }
    write_table(pa.table(columns), tmp_path / f"a{suffix}")
    data = (tmp_path / f"a{suffix}").read_bytes()
    packed = {"": data, ".gz": gzip.compress(data), ".zip": zipped({f"a{suffix}": data})}[packing]
    skipped = Counter()
    first, last = read(f"a{suffix}{packing}", packed, skipped)
    assert (first["id"], first["title"], first["text"]) == ("007", "=标题", "知识的\n海洋")
    assert first["metadata"] == [("year", "2024"), ("outlet", "晨报")]
    assert last["id"] == f"{last['source']}:{3 if suffix in ('.jsonl', '.parquet') else 4}"
    assert (last["title"], last["metadata"]) == (None, [("outlet", "<script>")])
    assert skipped == {"rows with no text": 1}


def test_nested_json(read):
    (document,) = read("a.json", json.dumps([{"content": ["甲", "乙"], "meta": {"year": 2024}}]))
    assert (document["text"], document["metadata"]) == ("甲\n乙", [("meta.year", "2024")])


def test_peoples_daily(read):
    skipped = Counter()
    first, second = read(
        "a.txt",
        "19980101-01-001-001/m  [中央/n  电视台/n]nt  １/２/m  [/w  𠮷/Ng  地{di4}/n\r\n\r\n"
        "19980101-01-001-002/m\r\n知识/n\u3000海洋/n  啊\r\n",
        skipped,
    )
    assert (first["id"], second["id"]) == ("19980101-01-001-001", "a.txt:4")
    assert tokens(first) == "中央/n 电视台/n １/２/m [/w 𠮷/Ng 地/n"
    assert tokens(second) == "知识/n 海洋/n 啊/x"
    assert skipped == {"empty documents": 1}


def test_treebank_tags_become_peoples_daily_tags(read):
    (document,) = read("a.txt", "一_CD 座_M 友谊_NN 的_DEG 桥梁_NN 。_PU")
    assert tokens(document) == "一/m 座/q 友谊/n 的/u 桥梁/n 。/w"


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(
        st.lists(st.tuples(st.text("海洋😀，/_1", max_size=3), st.sampled_from(["n", "vn", "Ng"]))),
        max_size=5,
    )
)
def test_tagged_text_equals_a_plain_split(tmp_path_factory, lines):
    lines = ["知识/n 海洋/n"] + [" ".join(f"大{w}/{tag}" for w, tag in line) for line in lines]
    path = tmp_path_factory.mktemp("corpus") / "a.txt"
    path.write_bytes("\n".join(lines).encode())
    assert list(map(tokens, documents(path))) == list(filter(None, lines))


def test_slashes_in_prose_are_not_tags(read):
    text = "速度是 30 km/h 左右，详见 example.org/a 和 my_file 的说明。"
    assert [(row["text"], row["tags"]) for row in read("a.txt", text)] == [(text, None)]


@pytest.mark.parametrize("name", ["a.conllu", "a.txt"])
def test_conllu(read, name):
    rows = [
        "# sent_id = s1",
        "1-2 一只 _ _ _ _ _ _ _ _",
        "1 一 一 NUM CD _ 2 nummod _ _",
        "2 只 只 NOUN _ _ 3 clf _ _",
        "3 狗 狗 NOUN NN _ 0 root _ _",
        "",
        "1 北京 北京 PROPN NNP NameType=Geo 0 root _ _",
    ]
    text = "\r\n".join(row if row.startswith("#") else row.replace(" ", "\t") for row in rows)
    found = [(row["id"], tokens(row)) for row in read(name, text)]
    assert found == [("s1", "一/m 只/q 狗/n"), (f"{name}:7", "北京/ns")]


def test_html(read):
    (document,) = read(
        "a.html",
        "<title>海</title><meta name=Date content=2024><style>p{}</style><h1>标题</h1>"
        "<p>知识<b>海\n    洋</b>&amp;<ruby>沙<rt>shā</ruby>漠<script>'<p>人海'</script>"
        "<p>New\n York<br/>大军<!-- 注 --><![x]>",
    )
    assert document["text"] == "标题\n\n知识海洋&沙漠\n\nNew York\n大军"
    assert (document["title"], document["metadata"]) == ("海", [("date", "2024")])


def test_markdown_front_matter(read):
    text = '---\r\ntitle: "海"\r\noutlet: 晨报\r\n---\r\n# 标题\r\n知识海洋'
    (document,) = read("a.md", text)
    assert (document["text"], document["title"]) == (text, "海")
    assert document["metadata"] == [("outlet", "晨报")]


def test_docx_joins_runs_and_accepts_changes(read):
    xml = (
        '<document xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><body>'
        "<p><pPr><tabs><tab/></tabs></pPr><r><t>知识</t></r><del><r><delText>的</delText></r></del>"
        "<ins><r><t>海洋</t></r></ins></p><tbl><tr><tc><p><r><t>大军</t></r></p></tc></tr></tbl>"
        "</body></document>"
    )
    assert read("a.docx", zipped({"word/document.xml": xml}))[0]["text"] == "知识海洋\n\n大军"


def test_zip_from_chinese_windows(read):
    members = {"ABCDEFGH.txt": TEXT, "a.txt.gz": gzip.compress(TEXT.encode("gbk")), "b.txt": "\n"}
    data = zipped(members | {"__MACOSX/._a.txt": "x", "a.png": "x"})
    skipped = Counter()
    found = read("a.zip", data.replace(b"ABCDEFGH", "人民日报".encode("gbk")), skipped)
    assert [row["source"] for row in found] == ["a.zip/a.txt.gz", "a.zip/人民日报.txt"]
    assert [row["text"] for row in found] == [TEXT, TEXT]
    assert skipped == {
        "hidden files": 1,
        "files of an unknown type (.png)": 1,
        "empty documents": 1,
    }


def test_small_files_are_packed_and_large_ones_cut_in_order(tmp_path, monkeypatch):
    monkeypatch.setattr(readers, "TABLE_BYTES", 3000)
    texts = [f"{number:03}" + "海" * 30 for number in range(300)]
    for text in texts[:100]:
        (tmp_path / f"{text[:3]}.txt").write_bytes(text.encode())
    write_table(pa.table({"text": texts[100:]}), tmp_path / "rest.parquet")
    found = tables(tmp_path)
    assert pa.concat_tables(found)["text"].to_pylist() == texts
    assert all(table["text"].nbytes < 4000 for table in found)
    assert len(found) < 15


def test_a_huge_text_file_is_cut_at_line_ends(read, monkeypatch):
    monkeypatch.setattr(readers, "MAX_DOCUMENT_CHARACTERS", 6)
    monkeypatch.setattr(readers, "_HEAD_CHARACTERS", 6)
    found = [(row["id"], row["text"]) for row in read("a.txt", "知识海洋\n就业大军\n马路杀手\n")]
    assert found == [("a.txt", "知识海洋\n就业大军\n"), ("a.txt#2", "马路杀手\n")]


SMALL_BOMB = gzip.compress(b"a" * 90_000)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0", "a.txt: it is not text"),
        ("a.txt", TEXT.encode() * 6000 + TEXT.encode("gbk"), "a.txt: .*mixes encodings"),
        ("a.txt", "海" * 300_000, "a line is over"),
        ("a.csv", "date,outlet\n2024,晨报\n", "a.csv: it needs a header with 'text'"),
        ("a.conllu", "1 狗 狗 NOUN", "line 1"),
        ("a.docx", "海洋", "a.docx: File is not a zip"),
        ("a.docx", zipped({"word/document.xml": "<a>"}), "XML is damaged"),
        ("a.txt.gz", gzip.compress(TEXT.encode())[:-9], "a.txt.gz: Compressed file ended"),
        ("a.zip", zipped({"b.jsonl": "{"}), "a.zip/b.jsonl: line 1"),
        ("a.txt.gz", gzip.compress(b"a\n" * 500_000), "unpacks to over"),
        ("a.zip", zipped({"b.txt": "a" * 10**6}), "unpacks to over"),
        ("a.xlsx", zipped({"xl/workbook.xml": "a" * 10**6}), "unpacks to over"),
        ("a.zip", zipped({f"{n}.gz": SMALL_BOMB for n in range(9)}), "unpacks to over"),
        ("a.zip", zipped({"b.zip": zipped({"c.zip": zipped({"d.gz": SMALL_BOMB})})}), "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_an_unreadable_file_is_named(read, monkeypatch, name, content, cause):
    monkeypatch.setattr(streams, "FREELY_UNPACKED_BYTES", 100_000)
    monkeypatch.setattr(streams, "MAX_LINE_CHARACTERS", 100_000)
    monkeypatch.setattr(readers, "MAX_DOCUMENT_CHARACTERS", 100_000)
    with pytest.raises(MingciError, match=cause):
        read(name, content)


def test_parquet_strings_that_are_not_utf8(tmp_path):
    text = pa.array(["海洋".encode("gbk")]).view(pa.string())
    write_table(pa.table({"text": text}), tmp_path / "a.parquet")
    with pytest.raises(MingciError, match=r"a\.parquet: .*UTF8"):
        documents(tmp_path / "a.parquet")
