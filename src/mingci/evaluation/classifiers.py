"""The paper's four boosted classifiers. Each learns from some rows, and scores others."""

from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pycrfsuite
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.utils.class_weight import compute_sample_weight

from mingci.arrays import Flags, Floats, Ints
from mingci.metaphor.boosting import BoostedSVC, boost
from mingci.metaphor.paper import SVM_SETTINGS
from mingci.metaphor.svm import Matrix

Blocks = Mapping[str, Matrix]
Classifier = Callable[[Blocks, Ints, Flags, Ints, int], Floats]
"""(features, training rows, whether each is a metaphor, rows to score, seed) → margins."""

# The CRF's sequence is the left neighbour, the modifier, the source word and the right neighbour.
_POSITIONS = (
    ("left", "left_tag"),
    ("modifier", "modifier_tag"),
    ("source_word", "source_tag", "word", "attributes", "clusters"),
    ("right", "right_tag"),
)
_STATES = {
    is_metaphor: ["O", f"B-{kind}", f"I-{kind}", "O"] for is_metaphor, kind in enumerate("LM")
}


def svm(blocks: Blocks, train: Ints, truth: Flags, test: Ints, seed: int) -> Floats:
    rows: Matrix = sum(blocks.values())
    model = BoostedSVC(**SVM_SETTINGS, random_state=seed).fit(rows[train], truth)
    return model.decision_function(rows[test])


def naive_bayes(blocks: Blocks, train: Ints, truth: Flags, test: Ints, seed: int) -> Floats:
    return _boost_estimator(MultinomialNB(alpha=0.3), blocks, train, truth, test)


def maximum_entropy(blocks: Blocks, train: Ints, truth: Flags, test: Ints, seed: int) -> Floats:
    estimator = LogisticRegression(C=3, solver="liblinear", random_state=seed)
    return _boost_estimator(estimator, blocks, train, truth, test)


def crf(blocks: Blocks, train: Ints, truth: Flags, test: Ints, seed: int) -> Floats:
    """CRFsuite takes no weights, so each round trains on a weighted sample."""
    random = np.random.default_rng(seed)
    sequences = _sequences(blocks, np.append(train, test))

    def probabilities(weights: Floats) -> Floats:
        trainer = pycrfsuite.Trainer(params={"c2": 0.3, "max_iterations": 40}, verbose=False)
        for row in random.choice(len(train), len(train), p=weights / weights.sum()):
            trainer.append(sequences[row], _STATES[int(truth[row])])
        with TemporaryDirectory() as folder:
            trainer.train(path := str(Path(folder) / "crf"))
            with (tagger := pycrfsuite.Tagger()).open(path):
                return np.array([_metaphor_share(tagger, each) for each in sequences])

    return _boost(probabilities, truth)


CLASSIFIERS: dict[str, Classifier] = {
    "svm": svm,
    "naive_bayes": naive_bayes,
    "maximum_entropy": maximum_entropy,
    "crf": crf,
}


def _boost_estimator(
    estimator: Any, blocks: Blocks, train: Ints, truth: Flags, test: Ints
) -> Floats:
    rows: Matrix = sum(blocks.values())
    rows = rows[np.append(train, test)][:, np.unique(rows[train].indices)]

    def probabilities(weights: Floats) -> Floats:
        fitted = estimator.fit(rows[: len(train)], truth, sample_weight=weights)
        shares: Floats = fitted.predict_proba(rows)[:, 1]
        return shares

    return _boost(probabilities, truth)


def _boost(probabilities: Callable[[Floats], Floats], truth: Flags) -> Floats:
    """`probabilities` fits to weighted rows, and scores them and then the test rows."""

    def fit(weights: Floats) -> tuple[Floats, Floats]:
        answers = 2 * probabilities(weights) - 1
        return answers[len(truth) :], answers[: len(truth)]

    svm = BoostedSVC(**SVM_SETTINGS)
    answers, votes = boost(
        fit,
        2.0 * truth - 1,
        compute_sample_weight(svm.class_weight, truth),
        rounds=svm.n_estimators,
        learning_rate=svm.learning_rate,
    )
    return votes @ np.array(answers)


def _sequences(blocks: Blocks, rows: Ints) -> list[Any]:
    def items(kinds: tuple[str, ...]) -> list[dict[str, float]]:
        matrix: Matrix = sum(blocks[kind][rows] for kind in kinds if kind in blocks)
        names, values = list(map(str, matrix.indices.tolist())), matrix.data.tolist()
        spans = map(slice, matrix.indptr[:-1], matrix.indptr[1:])
        return [{kinds[0]: 1.0, **dict(zip(names[at], values[at], strict=True))} for at in spans]

    return [pycrfsuite.ItemSequence(each) for each in zip(*map(items, _POSITIONS), strict=True)]


def _metaphor_share(tagger: Any, sequence: Any) -> float:
    tagger.set(sequence)
    return float(tagger.marginal("I-M", 2)) if "I-M" in tagger.labels() else 0
