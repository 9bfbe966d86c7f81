"""`classify` with the starter model, which needs no run."""

import json
import subprocess
import sys

import pandas as pd
import pytest

import mingci
from mingci.metaphor.labels import starter_labels


@pytest.fixture(autouse=True)
def no_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_papers_examples():
    expected = {
        "知识海洋": "metaphor",
        "就业大军": "metaphor",
        "马路杀手": "metaphor",
        "花样年华": "metaphor",
        "刘邓大军": "literal",
        "撒哈拉沙漠": "literal",
        "李海洋": "name",
        "突破瓶颈": "invalid",
    }
    verdicts = mingci.classify(list(expected))
    assert list(verdicts) == ["phrase", "source_word", "label", "score", "is_certain"]
    assert dict(zip(verdicts["phrase"], verdicts["label"], strict=True)) == expected


def test_traditional_script_gets_the_same_verdict_and_is_shown_as_written():
    plain, traditional = mingci.classify(["就业大军", "就業大軍"]).to_dict("records")
    assert traditional == plain | {"phrase": "就業大軍", "source_word": "大軍"}


def test_every_row_gets_a_verdict_and_keeps_its_columns():
    phrases = ["技术瓶颈", "", None, "hello", "技术瓶颈"]
    verdicts = mingci.classify(pd.DataFrame({"id": list("abcde"), "phrase": phrases, "label": 7}))
    assert verdicts["id"].tolist() == list("abcde")
    assert verdicts["input_label"].tolist() == [7] * 5
    assert verdicts["label"].tolist() == ["metaphor", *["invalid"] * 3, "metaphor"]
    assert len(mingci.classify([])) == 0


def test_a_verdict_does_not_depend_on_the_other_rows():
    phrases = starter_labels()["phrase"].to_pylist()[::500]
    together = mingci.classify(phrases)
    alone = pd.concat([mingci.classify(phrase) for phrase in phrases[:40]], ignore_index=True)
    pd.testing.assert_frame_equal(alone, together[:40], atol=0.0011, rtol=0)


def test_a_sentence_can_turn_the_verdict():
    sentences = ["这位歌手凭借帅气的外表成了少女杀手。", "警方逮捕了持刀杀害多人的少女杀手。"]
    verdicts = mingci.classify(pd.DataFrame({"phrase": "少女杀手", "sentence": sentences}))
    assert verdicts["score"][0] > verdicts["score"][1]


def test_only_a_literal_phrase_keeps_its_edge():
    edges = [("知识海洋", "海洋"), ("撒哈拉沙漠", "沙漠"), ("李海洋", "海洋"), ("刘德华", "歌手")]
    edges += [("汽车轮胎", "汽车"), ("热带沙漠", "")]
    verdicts = mingci.classify(pd.DataFrame(edges, columns=["child", "parent"]))
    assert verdicts["decision"].tolist() == ["drop", "keep", "drop", *["review"] * 3]
    assert mingci.classify(verdicts)["decision"].equals(verdicts["decision"])


def test_the_command_loads_no_heavy_library_and_writes_nothing(tmp_path):
    line = [sys.executable, "-X", "importtime", "-m", "mingci", "classify", "知识海洋"]
    done = subprocess.run([*line, "--format", "jsonl"], capture_output=True, check=True)
    assert json.loads(done.stdout)["label"] == "metaphor"
    for module in ("prefect", "pandas.core", "sklearn", "scipy"):
        assert module.encode() not in done.stderr
    assert not list(tmp_path.iterdir())


def test_sources_ranks_figurative_nouns_first():
    ranks = {word: rank for rank, word in enumerate(mingci.sources()["source_word"])}
    assert max(ranks["瓶颈"], ranks["浪潮"]) < 1000 < 5000 < min(ranks["车票"], ranks["能力"])


def test_no_output_overwrites_the_corrections(tmp_path):
    (tmp_path / "checked.csv").write_text("phrase,label\n知识海洋,literal\n", "utf-8")
    mingci.import_review(tmp_path / "checked.csv")
    line = ["classify", "就业大军", "--output", "data/workspace/corrections.parquet"]
    done = subprocess.run([sys.executable, "-m", "mingci", *line], capture_output=True, check=False)
    assert b"overwrite" in done.stderr
    assert mingci.classify("知识海洋")["label"].tolist() == ["literal"]
