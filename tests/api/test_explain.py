import json

import pyarrow as pa
import pytest
from typer.testing import CliRunner

import mingci
from mingci.cli import app


@pytest.mark.parametrize(
    ("phrase", "sentence"),
    [
        ("就業大軍", ""),  # Judged by the run
        ("铁路桥梁", "它是一座铁路桥梁。"),
        ("施工图纸", ""),  # In the corpus, but not mined
        ("知识海洋", ""),  # Not in the corpus
        ("桥梁", ""),
        ("<script>", ""),
    ],
)
def test_the_verdict_is_that_of_classify(articles_run, tmp_path, phrase, sentence):
    for workspace in (articles_run, tmp_path):
        found = mingci.explain(phrase, sentence=sentence, workspace=workspace)
        asked = pa.table({"phrase": [phrase], "sentence": [sentence]})
        [verdict] = mingci.classify.arrow(asked, workspace=workspace).to_pylist()
        del verdict["sentence"]
        assert {name: getattr(found, name) for name in verdict} == verdict
        assert found.steps[-1]["score"] == found.score


def test_lines_are_distinct_sentences_as_written_with_their_documents(articles_run):
    found = mingci.explain("就业大军", workspace=articles_run)
    lines = {line["match"]: line for line in found.concordance}
    assert found.hits == len(found.concordance) == 2
    assert lines["就業大軍"]["left"] == "😀他們加入"
    assert lines["就业大军"]["source"] == "corpus/晨报/a.jsonl"
    assert lines["就业大军"]["document"] == "001"


def test_neighbours_and_attributes(articles_run):
    found = mingci.explain("木头桥梁", limit=20, workspace=articles_run)
    neighbours = {row["phrase"] for row in found.neighbours}
    assert "石头桥梁" in neighbours
    assert not neighbours & {"木头桥梁", "友谊的桥梁"}
    assert found.attributes == [{"attribute": "结构", "exact_hits": 1, "gap_hits": 1}]


def test_before_a_run_there_are_steps_and_precedents(tmp_path):
    found = mingci.explain("就业大军", limit=3, workspace=tmp_path)
    assert [step["evidence"] for step in found.steps] == ["its words", "labelled phrases"]
    assert [row["phrase"][-2:] for row in found.precedents] == ["大军"] * 3
    assert found.hits is None


def test_the_command_prints_sections_or_one_json_object(articles_run):
    command = ["explain", "木头桥梁", "--workspace", str(articles_run)]
    assert "Cluster neighbours\nphrase" in CliRunner().invoke(app, command).stdout
    row = json.loads(CliRunner().invoke(app, [*command, "--format", "jsonl"]).stdout)
    assert row["concordance"][0]["match"] == "木头桥梁"


def test_an_empty_phrase_is_refused(tmp_path):
    with pytest.raises(mingci.MingciError, match="Give a phrase"):
        mingci.explain(" ", workspace=tmp_path)
