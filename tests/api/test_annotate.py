import json

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import mingci
from mingci.cli import app
from mingci.corpus import sharding
from mingci.corpus.characters import normalise

TEXT = "😀👨‍👩‍👧他們加入就業大軍。\r\n一座铁路桥梁昨天通车。它是友谊的\u200b桥梁。"
PIECES = [
    "就业大军",
    "就業大軍",
    "友谊的桥梁",
    "😀",
    "\u200b",
    "\r\n",
    "。",
    " ",
    "ＡＢ",
    "𠮷",
    "他们",
]


def annotate(text, workspace, **options):
    return mingci.annotate.arrow(text, workspace=workspace, **options).to_pylist()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_offsets_are_into_the_file_as_written(tmp_path, encoding):
    (path := tmp_path / "a.txt").write_bytes(TEXT.encode(encoding))
    rows = annotate(path, tmp_path / "none")
    assert [TEXT[row["start"] : row["end"]] for row in rows] == ["就業大軍", "友谊的\u200b桥梁"]
    assert [row["source_word"] for row in rows] == ["大軍", "桥梁"]
    assert not (tmp_path / "none").exists()


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_every_span_holds_its_phrase(tmp_path_factory, text):
    for row in annotate(text, tmp_path_factory.getbasetemp() / "none", with_all_labels=True):
        span = text[row["start"] : row["end"]]
        assert span.translate(dict.fromkeys(map(ord, "\u200b\r\n"))) == row["phrase"]
        assert span in row["sentence"]


def test_offsets_run_on_through_pieces_and_shards(tmp_path, monkeypatch):
    text = "😀毕业生加入就业大军。" * 3000
    monkeypatch.setattr(sharding, "_PIECE_CHARACTERS", 11_000)
    monkeypatch.setattr(sharding, "SHARD_CHARACTERS", 15_000)
    assert [row["start"] for row in annotate(text, tmp_path)] == list(range(6, len(text), 11))


def test_a_mention_gets_the_verdict_of_classify_in_its_sentence(tmp_path):
    text = "孩子们在知识海洋里遨游。知识海洋是一家书店的名字。村口有一座木头桥梁。"
    found = mingci.annotate.arrow(text, with_all_labels=True, workspace=tmp_path)
    asked = found.select(["phrase", "source_word", "sentence"])
    assert mingci.classify.arrow(asked, workspace=tmp_path)["score"] == found["score"]
    assert found["phrase"].to_pylist() == ["知识海洋", "知识海洋", "木头桥梁"]
    assert found["score"][0] != found["score"][1]


def test_corrections_hold_even_for_phrases_that_are_not_mined(tmp_path):
    (sheet := tmp_path / "li.csv").write_text(
        "phrase,label\n就业大军,0\n昨天通车,1\n桥梁,0\n", "utf-8"
    )
    mingci.import_review(sheet, workspace=tmp_path)
    rows = annotate(TEXT, tmp_path)
    assert normalise([row["phrase"] for row in rows]) == ["昨天通车", "友谊的桥梁"]
    assert rows[0]["score"] == 1


def test_sources_and_a_user_dictionary_steer_it(tmp_path):
    (sources := tmp_path / "sources.txt").write_text("沙漠\n", "utf-8")
    (words := tmp_path / "words.txt").write_text("赛博文化\n", "utf-8")
    options = {"sources": sources, "with_all_labels": True}
    text = "就业大军来到赛博文化沙漠。"
    assert [row["phrase"] for row in annotate(text, tmp_path, **options)] == ["文化沙漠"]
    steered = annotate(text, tmp_path, user_dictionary=words, **options)
    assert [row["phrase"] for row in steered] == ["赛博文化沙漠"]


@pytest.mark.parametrize("text", ["", "\n", "No Chinese here.", "今天下雨。"])
def test_a_text_with_nothing_to_find(tmp_path, text):
    table = mingci.annotate.arrow(text, workspace=tmp_path)
    assert len(table) == 0
    assert table.schema.field("start").type == pa.int64()


def test_after_a_run(articles_run):
    assert [row["phrase"] for row in annotate(TEXT, articles_run)] == ["就業大軍", "友谊的桥梁"]


def test_the_command_prints_json_lines_and_never_overwrites_its_input(tmp_path):
    (path := tmp_path / "a.html").write_text(page := "<p>毕业生加入就业大军。</p>", "utf-8")
    command = ["annotate", str(tmp_path), "--workspace", str(tmp_path / "none")]
    assert json.loads(CliRunner().invoke(app, command).stdout)["phrase"] == "就业大军"
    assert "overwrite" in str(CliRunner().invoke(app, [*command, "--output", str(path)]).exception)
    assert path.read_text("utf-8") == page


def test_half_a_surrogate_pair_keeps_the_offsets(tmp_path):
    found = mingci.annotate("\ud83d他们加入就业大军。", workspace=tmp_path)
    assert found[["start", "phrase"]].to_numpy().tolist() == [[5, "就业大军"]]
