import numpy as np
import pyarrow as pa
import pytest

from mingci.errors import MingciError
from mingci.evaluation.classifiers import CLASSIFIERS
from mingci.evaluation.experiments import EXPERIMENTS, Experiment, predict
from mingci.evaluation.metrics import score_clusters, score_experiments
from mingci.metaphor.candidates import merge
from mingci.metaphor.evidence import Recipe
from mingci.metaphor.labels import prepare_labels
from mingci.metaphor.phrases import list_phrases, rows_of
from mingci.report.evaluation import evaluation_page
from mingci.search.local import LocalBackend

HEADS = ["海洋", "沙漠", "风暴", "森林", "高山", "河流"]
FIGURATIVE, PLACES = (
    ["知识", "感情", "文化", "信息", "金融"],
    ["非洲", "亚洲", "北方", "南方", "热带"],
)


def prepared(labels):
    rows = [(modifier + head, head) for head in HEADS for modifier in FIGURATIVE + PLACES]
    phrases, heads = map(list, zip(*rows, strict=True))
    table = prepare_labels(pa.table({"phrase": phrases, "source_word": heads, "label": labels}))
    backend = LocalBackend.from_texts([f"这是{phrase}。" for phrase in phrases])
    evidence = Recipe().gather(list_phrases(merge([]), table), backend).evidence
    return evidence.take(rows_of(table, evidence.table).to_numpy()), table


def test_every_experiment_learns_an_easy_task_and_reaches_the_page():
    evidence, labels = prepared((["metaphor"] * 5 + ["literal"] * 5) * 6)
    predictions = [predict(each, evidence, labels, folds=3, seed=0) for each in EXPERIMENTS]
    metrics = score_experiments(predictions)
    assert len(metrics) == 24
    assert min(metrics["f1"].to_pylist()) > 0.75
    quality = score_clusters(evidence.table["cluster"], labels["label"])
    assert evaluation_page(pa.concat_tables(predictions), metrics, quality).count("<polyline") == 4


@pytest.mark.parametrize(("regime", "is_shared"), [("seen", True), ("unseen", False)])
def test_unseen_source_words_are_really_unseen(regime, is_shared, monkeypatch):
    evidence, labels = prepared((["metaphor"] * 5 + ["literal"] * 5) * 6)
    shared = []

    def spy(blocks, train, truth, test, seed):
        heads = blocks["source_word"]
        shared.append(bool(set(heads[train].indices) & set(heads[test].indices)))
        return np.ones(len(test))

    monkeypatch.setitem(CLASSIFIERS, "svm", spy)
    predict(Experiment("svm", "a", regime), evidence, labels, folds=3, seed=0)
    assert shared == [is_shared] * 3


def test_one_source_word_of_metaphors_is_too_few():
    evidence, labels = prepared(["metaphor"] * 10 + ["literal"] * 50)
    with pytest.raises(MingciError, match="Too few labels"):
        predict(Experiment("svm", "a", "unseen"), evidence, labels, folds=3, seed=0)
