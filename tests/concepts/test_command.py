import csv

import pytest
from typer.testing import CliRunner

import mingci
from mingci.cli import app


def concepts(*arguments):
    return CliRunner().invoke(app, ["concepts", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def folder(tmp_path, monkeypatch, sentences):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "corpus.txt").write_text("\n".join(sentences * 2), "utf-8")
    nouns = "noun,class\n狗,动物\n貓,动物\n汽车,车\n卡车,车\n狗,车\nqzx,车\n"
    (tmp_path / "nouns.csv").write_text(nouns, "utf-8")
    (tmp_path / "empty.csv").write_text("noun\n")
    return tmp_path


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--nouns nouns.csv --clusters 6", "only 5 distinct nouns"),
        ("--clusters 5000", "the most is 1,000"),
        ("--nouns empty.csv", "empty.csv"),
        ("--nouns missing.csv", "missing.csv"),
        ("--nouns -", "is a pipe"),
        ("--measure-dictionary missing.csv", "missing.csv"),
        ("--nouns nouns.csv --output nouns.csv", "overwrite an input"),
        ("--corpus . --output nouns.csv", "overwrite an input"),
        ("--output concepts.pdf", "end its name"),
    ],
)
def test_bad_input_is_refused_before_anything_starts(folder, arguments, message):
    with pytest.raises(mingci.MingciError, match=message):
        concepts(*arguments.split())
    assert not (folder / "data").exists()


def test_measure_needs_a_run(folder):
    with pytest.raises(mingci.MingciError, match="No results"):
        mingci.measure("狗")


def test_from_text_to_report(folder, prefect_server):
    arguments = ["--corpus", "corpus.txt", "--nouns", "nouns.csv", "--clusters", 2]
    assert "汽车" in concepts(*arguments, "--output", "out.csv").stdout
    rows = csv.DictReader((folder / "out.csv").read_text("utf-8-sig").splitlines())
    clusters = {row["noun"]: row["cluster"] for row in rows}
    assert list(clusters) == ["狗", "貓", "汽车", "卡车", "qzx"]
    assert clusters["狗"] == clusters["貓"] != clusters["汽车"] == clusters["卡车"]
    assert clusters["qzx"] == ""
    assert mingci.sql("SELECT accuracy FROM concept_scores")["accuracy"].tolist() == [0.8]
    assert "Dendrogram" in (folder / "data/workspace/concepts.html").read_text("utf-8")
    assert mingci.measure("狗", limit=2)["count"].tolist() == [2, 1]

    (folder / "nouns.csv").write_text("noun,class\n狗,甲\n貓,乙\n汽车,甲\n卡车,乙\nqzx,甲", "utf-8")
    record = mingci.find_concepts(corpus="corpus.txt", nouns="nouns.csv", clusters=2)
    computed = [name for name, stage in record.stages.items() if stage.state == "computed"]
    assert computed == ["concept_confusion", "concept_scores", "concept_report"]
