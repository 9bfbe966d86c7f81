"""Training, saving and loading both methods."""

import msgspec
import numpy as np
import pytest
from sklearn.metrics import f1_score

from mingci.errors import MingciError
from mingci.metaphor.candidates import merge
from mingci.metaphor.evidence import Recipe
from mingci.metaphor.labels import load_labels
from mingci.metaphor.models import load_model, save_model
from mingci.metaphor.phrases import list_phrases, rows_of
from mingci.metaphor.training import train_model
from mingci.resources import RESOURCES
from mingci.search.local import LocalBackend


def evidence_of(labels):
    backend = LocalBackend.from_texts([f"这是{each}。" for each in labels["phrase"].to_pylist()])
    evidence = Recipe().gather(list_phrases(merge([]), labels), backend).evidence
    return evidence.take(rows_of(labels, evidence.table).to_numpy())


@pytest.fixture(scope="module")
def split():
    labels = load_labels(RESOURCES / "labels.tsv").slice(0, 2500)
    is_test = np.arange(len(labels)) % 5 == 0
    return [(evidence_of(part), part) for part in (labels.filter(~is_test), labels.filter(is_test))]


@pytest.mark.parametrize(("method", "floor"), [("paper", 0.6), ("full", 0.75)])
def test_a_model_learns_and_survives_its_file(split, method, floor, tmp_path):
    train, (evidence, labels) = split
    model = train_model(*train, method=method, seed=0)
    judged = model.judge(evidence)
    truth, said = (table["label"].to_numpy() for table in (labels, judged))
    valid = truth != "invalid"
    assert f1_score(truth[valid] == "metaphor", said[valid] == "metaphor") > floor
    assert len(set(said)) == {"paper": 2, "full": 4}[method]
    save_model(model, tmp_path / "model")
    assert load_model(tmp_path / "model").judge(evidence) == judged
    assert train_model(*train, method=method, seed=0).judge(evidence) == judged


@pytest.mark.parametrize("method", ["paper", "full"])
def test_two_labels_are_enough_to_train_and_no_other_label_is_given(split, method, tmp_path):
    (tmp_path / "two.csv").write_text("phrase,label\n知识海洋,1\n撒哈拉沙漠,0\n", "utf-8")
    labels = load_labels(tmp_path / "two.csv")
    model = train_model(evidence_of(labels), labels, method=method, seed=0)
    evidence = split[1][0]
    assert set(model.judge(evidence)["label"].filter(evidence.is_phrase).to_pylist()) <= {
        "metaphor",
        "literal",
    }
    assert model.judge(evidence_of(labels))["label"].to_pylist() == ["metaphor", "literal"]


def test_a_newer_or_damaged_model_file_is_refused(tmp_path):
    path = tmp_path / "model"
    path.write_bytes(msgspec.msgpack.encode({"format_version": 99, "model": {}}))
    with pytest.raises(MingciError, match="upgrade"):
        load_model(path)
    path.write_bytes(b"\x80\x04pickle")
    with pytest.raises(MingciError, match="damaged"):
        load_model(path)
