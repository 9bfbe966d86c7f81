import csv
import json
from collections import Counter

import openpyxl
import pyarrow.parquet as pq
import pytest

import mingci

OUTLET = '=cmd|"</script><script>window.ran=1</script>'


def rates(workspace, by):
    rows = mingci.results.arrow("rates", by=by, workspace=workspace).to_pylist()
    return {row["value"]: row for row in rows}


def test_rates_count_repeats_over_words_without_punctuation(articles_run):
    # 毕业生/加入/就业/大军 twice, and 铁路桥梁/昨天/通车.
    assert rates(articles_run, "outlet")["晨报"] == {
        **{"by": "outlet", "value": "晨报", "documents": 2},
        **{"words": 11, "metaphors": 2, "per_10000_words": 1818.18},
    }
    assert rates(articles_run, "folder")["corpus/晨报"]["words"] == 11
    assert rates(articles_run, "file")["corpus/晨报/a.jsonl"]["metaphors"] == 2
    assert list(rates(articles_run, "date_year")) == ["2024", "2025", None]
    assert rates(articles_run, "date_month")["2025-01"]["words"] == 3


def test_every_grouping_adds_up_to_the_corpus(articles_run):
    frame = mingci.results("rates", workspace=articles_run)
    totals = frame.groupby("by")[["documents", "words", "metaphors"]].sum()
    assert len(totals) == 7
    assert len(totals.drop_duplicates()) == 1
    assert totals.documents.iloc[0] == 4


def test_lines_agree_with_the_rates_and_the_verdicts(articles_run):
    lines = mingci.results("lines", workspace=articles_run)
    verdicts = mingci.results(label="metaphor", workspace=articles_run)
    assert Counter(lines.phrase) == dict(zip(verdicts.phrase, verdicts.occurrences, strict=True))
    assert (lines.outlet == OUTLET).sum() == rates(articles_run, "outlet")[OUTLET]["metaphors"] == 2
    assert "就業大軍" in set(lines["match"])


def test_spreadsheets_keep_text_as_text(articles_run, tmp_path):
    for name in ("a.xlsx", "a.csv", "a.parquet"):
        mingci.export(tmp_path / name, "rates", by="outlet", workspace=articles_run)
    cell = openpyxl.load_workbook(tmp_path / "a.xlsx").active["B2"]
    assert (cell.value, cell.data_type) == (OUTLET, "s")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["value"] == f"'{OUTLET}"
    assert pq.read_table(tmp_path / "a.parquet")["value"][0].as_py() == OUTLET


def test_label_studio_tasks_carry_a_sentence_and_a_prediction(articles_run, tmp_path):
    mingci.export(tmp_path / "a.json", "label-studio", workspace=articles_run)
    tasks = {
        task["data"]["phrase"]: task for task in json.loads((tmp_path / "a.json").read_bytes())
    }
    assert tasks["友谊的桥梁"]["data"]["text"] == "它是友谊的桥梁。"
    assert tasks["友谊的桥梁"]["predictions"][0]["result"][0]["value"] == {"choices": ["metaphor"]}


@pytest.mark.parametrize("name", ["corpus/晨报/a.jsonl", "workspace/corrections.parquet"])
def test_no_export_overwrites_the_corpus_or_the_corrections(articles_run, corrigible, name):
    (sheet := corrigible.parent / "li.csv").write_text("phrase,label\n就业大军,0\n", "utf-8")
    mingci.import_review(sheet, workspace=corrigible)
    path = (articles_run if name.startswith("corpus") else corrigible).parent / name
    before = path.read_bytes()
    with pytest.raises(mingci.MingciError, match="overwrite an input"):
        mingci.export(path, workspace=corrigible)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.csv", {"kind": "rates", "by": "year"}, "date_year"),
        ("a.csv", {"label": "simile"}, "choose from literal"),
        ("a.csv", {"by": "outlet"}, "--by is not for verdicts"),
        ("a.pdf", {}, "end its name"),
        ("a.csv", {"kind": "label-studio"}, ".json"),
        ("a.txt", {"kind": "anki"}, "mingci concepts"),
    ],
)
def test_mistakes_name_their_mend(articles_run, tmp_path, name, options, message):
    with pytest.raises(mingci.MingciError, match=message):
        mingci.export(tmp_path / name, workspace=articles_run, **options)
    assert not (tmp_path / name).exists()
