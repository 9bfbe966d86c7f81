"""The boosted SVM beside scikit-learn's AdaBoost over SVC, on the same rows and one core."""

from pathlib import Path

import numpy as np
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import f1_score
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits
from timing import show, timed

from mingci.metaphor.boosting import BoostedSVC
from mingci.metaphor.encoding import Encoded
from mingci.metaphor.labels import load_labels
from mingci.metaphor.parsing import parse

ROWS, ROUNDS = 10_000, 5


def compare(shared: Path, scratch: Path) -> None:
    labels = load_labels(shared / "benchmark/phrases.tsv").to_pandas().query("label != 'invalid'")
    labels = labels.sample(frac=1, random_state=0)
    rows = Encoded.of(parse(labels["phrase"].tolist(), labels["source_word"].tolist())).matrix()
    truth = np.asarray(labels["label"] == "metaphor")
    # AdaBoost's weights add up to one, which would shrink C by the number of rows.
    theirs = AdaBoostClassifier(
        SVC(C=ROWS, cache_size=1000), n_estimators=ROUNDS, learning_rate=0.5
    )
    costs, scores = [], []
    for estimator in (BoostedSVC(n_estimators=ROUNDS), theirs):
        with threadpool_limits(1):
            costs.append(timed(estimator.fit, rows[:ROWS], truth[:ROWS])[0])
            scores.append(f1_score(truth[ROWS:], estimator.predict(rows[ROWS:])))
    show(f"boosted SVM, F1 {scores[0]:.3f}", costs[0], f"AdaBoost, F1 {scores[1]:.3f},", costs[1])
