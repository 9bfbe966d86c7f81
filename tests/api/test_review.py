import shutil
import subprocess
import sys

import duckdb
import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from typer.testing import CliRunner

import mingci
from mingci.cli import app
from mingci.metaphor.classifier import Classifier
from mingci.metaphor.review import agreement_of
from mingci.metaphor.verdicts import LABELS
from mingci.store.corrections import read_corrections
from mingci.store.workspace import Workspace


def sheet(path, **labels):
    rows = (f"{phrase},{label}\n" for phrase, label in labels.items())
    path.write_text("phrase,label\n" + "".join(rows), "utf-8")
    return path


def corrections(workspace):
    rows = read_corrections(Workspace(workspace)).to_pylist()
    return {row["normalised"]: row["label"] for row in rows}


def test_a_sheet_goes_out_and_comes_back(corrigible, tmp_path):
    path, where = tmp_path / "sheet.xlsx", ["--workspace", str(corrigible)]
    export = ["review", "--limit", "3", "--output", str(path), *where]
    assert CliRunner().invoke(app, export).exit_code == 0
    book = openpyxl.load_workbook(path)
    phrase = book.active["A2"].value
    assert (book.active["C1"].value, book.active.max_row) == ("label", 4)
    assert phrase in book.active["G2"].value
    book.active["C2"] = "专名"
    book.save(path)

    assert "may hold labels" in str(CliRunner().invoke(app, export).exception)
    assert CliRunner().invoke(app, ["review", "--input", str(path), *where]).exit_code == 0
    assert corrections(corrigible) == {phrase: "name"}
    assert phrase not in set(mingci.review(workspace=corrigible).phrase)


def test_the_least_certain_come_first(articles_run):
    verdicts = mingci.results(workspace=articles_run).set_index("phrase")
    ordered = verdicts.loc[mingci.review(workspace=articles_run).phrase]
    assert len(ordered) == len(verdicts)
    assert ordered.is_certain.is_monotonic_increasing


def test_a_correction_holds_at_once_everywhere_and_trains_the_next_run(articles_run, corrigible):
    mingci.import_review(sheet(corrigible / "li.csv", 就業大軍="literal"), workspace=corrigible)

    def check():
        assert mingci.classify("就业大军", workspace=corrigible).label[0] == "literal"
        assert mingci.explain("就业大军", workspace=corrigible).is_corrected
        assert "就业大军" not in set(mingci.results("lines", workspace=corrigible).phrase)
        assert '<dd id="corrected">1</dd>' in (corrigible / "report.html").read_text("utf-8")
        with duckdb.connect(corrigible / "mingci.duckdb", read_only=True) as database:
            query = "SELECT label, score FROM verdicts WHERE normalised = '就业大军'"
            assert database.sql(query).fetchall() == [("literal", 0)]

    check()
    stages = mingci.run(corpus=articles_run.parent / "corpus", workspace=corrigible).stages
    assert stages["model"].state == stages["report"].state == "computed"
    assert CliRunner().invoke(app, ["prune", "--workspace", str(corrigible)]).exit_code == 0
    check()
    precedents = Classifier.of(Workspace(corrigible)).model().precedents.table().to_pylist()
    assert [row["label"] for row in precedents if row["phrase"] == "就业大军"] == ["literal"]


def test_a_disagreement_has_no_winner_until_it_is_settled(tmp_path):
    where = {"workspace": tmp_path / "workspace"}
    mingci.import_review(sheet(tmp_path / "li.csv", 知识海洋=1, 少女杀手=1, 热带海洋=0), **where)
    mingci.import_review(sheet(tmp_path / "wang.csv", 知識海洋=1, 少女杀手=0, 热带海洋=0), **where)
    assert corrections(**where) == {"知识海洋": "metaphor", "热带海洋": "literal"}
    [row] = mingci.disagreements.arrow(**where).to_pylist()
    assert (row["phrase"], row["by_li"], row["by_wang"]) == ("少女杀手", "metaphor", "literal")

    mingci.import_review(sheet(tmp_path / "both.csv", 少女杀手=0), coder="final", **where)
    assert corrections(**where)["少女杀手"] == "literal"
    assert mingci.disagreements(**where).empty
    assert mingci.agreement(**where).to_numpy().tolist() == [["li", "wang", 3, 2, 0.4]]

    for coder in ("final", "wang"):
        mingci.forget_coder(coder, **where)
    assert corrections(**where)["少女杀手"] == "metaphor"


def test_a_coder_may_change_their_mind(tmp_path):
    mingci.import_review(sheet(tmp_path / "li.csv", 知识海洋=0, 热带海洋=0), workspace=tmp_path)
    mingci.import_review(sheet(tmp_path / "more.csv", 知识海洋=1), coder="li", workspace=tmp_path)
    assert corrections(tmp_path) == {"知识海洋": "metaphor", "热带海洋": "literal"}


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.tuples(*[st.sampled_from(LABELS)] * 2), min_size=1, max_size=30))
def test_kappa_is_that_of_scikit_learn(pairs):
    rows = [
        {"normalised": str(number), "coder": coder, "label": label}
        for number, pair in enumerate(pairs)
        for coder, label in zip("ab", pair, strict=True)
    ]
    [row] = agreement_of(pa.Table.from_pylist(rows)).to_pylist()
    if len({label for pair in pairs for label in pair}) == 1:
        assert row["kappa"] is None
    else:
        assert row["kappa"] == pytest.approx(cohen_kappa_score(*zip(*pairs, strict=True)))


def test_imports_at_the_same_time_lose_nothing(tmp_path):
    phrases = ["知识海洋", "就业大军", "马路杀手"]
    command = [sys.executable, "-m", "mingci", "review", "--workspace", tmp_path, "--input"]
    sheets = [sheet(tmp_path / f"{phrase}.csv", **{phrase: 1}) for phrase in phrases]
    importers = [subprocess.Popen([*command, path]) for path in sheets]
    assert [each.wait(60) for each in importers] == [0, 0, 0]
    assert set(corrections(tmp_path)) == set(phrases)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"知识海洋": 1, "知識海洋": 0}, "both metaphor and literal"),
        ({"知识海洋": 1, "热带海洋": "maybe"}, "Row 3"),
        ({"知识海洋": ""}, "has no labels"),
    ],
)
def test_a_faulty_sheet_changes_nothing(tmp_path, labels, message):
    mingci.import_review(sheet(tmp_path / "li.csv", 就业大军=1), workspace=tmp_path)
    with pytest.raises(mingci.MingciError, match=message):
        mingci.import_review(sheet(tmp_path / "li.csv", **labels), workspace=tmp_path)
    assert corrections(tmp_path) == {"就业大军": "metaphor"}


def test_quotes_and_formulas_stay_text_in_sql_and_sheets(articles_run, tmp_path):
    workspace = shutil.copytree(articles_run, tmp_path / "it's [here]")
    phrase = "=1');DROP VIEW verdicts;--<script>海洋"
    for coder, label in (("=a", 1), ("b", 0)):
        mingci.import_review(
            sheet(tmp_path / "a.csv", **{phrase: label}), coder=coder, workspace=workspace
        )
    path = tmp_path / "disputed.csv"
    command = ["review", "--disagreements", "--output", str(path), "--workspace", str(workspace)]
    CliRunner().invoke(app, command)
    text = path.read_text("utf-8")
    assert f"\n'{phrase},海洋,," in text
    path.write_text(text.replace(",海洋,,", ",海洋,name,"), "utf-8")
    mingci.import_review(path, coder="final", workspace=workspace)
    assert mingci.sql("FROM corrections", workspace=workspace).phrase.tolist() == [phrase]
