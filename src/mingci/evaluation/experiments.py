"""Cross-validated predictions. Whatever learns from labels does so inside the fold."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
from sklearn.model_selection import GroupKFold

from mingci.arrays import Ints
from mingci.errors import MingciError
from mingci.evaluation.classifiers import CLASSIFIERS
from mingci.metaphor.features import Evidence, learn_attribute_threshold
from mingci.metaphor.inputs import Inputs, read_recipe
from mingci.metaphor.labels import has_both_classes, label_ids, load_labels, starter_labels
from mingci.metaphor.paper import cluster_mates, correct
from mingci.metaphor.paper_features import FEATURE_SETS, feature_blocks
from mingci.metaphor.training import train_model
from mingci.metaphor.verdicts import INVALID, METAPHOR
from mingci.settings import Settings

EXPERIMENT = pa.schema(
    [
        *((name, pa.string()) for name in ("classifier", "features", "source_words")),
        ("is_corrected", pa.bool_()),
    ]
)
PREDICTIONS = pa.schema(
    [
        *EXPERIMENT,
        *((name, pa.string()) for name in ("phrase", "source_word", "truth", "label")),
        # A probability for the full method, and the ensemble's vote from 0 to 1 for the paper's.
        ("score", pa.float64()),
    ]
)

_TOO_FEW = "Too few labels to cross-validate; label both classes for several source words."
_STARTER_SAMPLE = 6000
_BINARY = pa.array(["literal", "metaphor"])


@dataclass(frozen=True)
class Experiment:
    classifier: str
    features: str
    source_words: Literal["seen", "unseen"]


_REGIMES: tuple[Literal["seen", "unseen"], ...] = ("seen", "unseen")
EXPERIMENTS = [
    *(Experiment("full", "all", regime) for regime in _REGIMES),
    *(Experiment(name, "c", "seen") for name in CLASSIFIERS if name != "svm"),
    *(Experiment("svm", features, regime) for regime in _REGIMES for features in FEATURE_SETS),
]


def evaluation_inputs(settings: Settings) -> Inputs:
    """All the user's labels, or a sample of the starter labels. Nothing is trained beforehand."""
    # Without the workspace's corrections, so that a file scores the same anywhere.
    path = settings.labels
    labels = load_labels(path) if path else _sample(starter_labels(), settings.seed)
    return Inputs(labels, [], None, extends_starter=False, recipe=read_recipe(settings))


def _sample(labels: pa.Table, seed: int) -> pa.Table:
    """Of whole source words."""
    heads = labels["source_word"].combine_chunks().dictionary_encode().indices.to_numpy()
    sizes = np.bincount(heads)
    order = np.random.default_rng(seed).permutation(len(sizes))
    return labels.filter(np.isin(heads, order[np.cumsum(sizes[order]) <= _STARTER_SAMPLE]))


def predict(
    experiment: Experiment, evidence: Evidence, labels: pa.Table, *, folds: int, seed: int
) -> pa.Table:
    """`evidence` has a row for each label, and after them the other members of their clusters."""
    names = labels["source_word" if experiment.source_words == "unseen" else "phrase"].to_numpy()
    # As numbers, since scikit-learn would compare every two strings.
    distinct, groups = np.unique(names, return_inverse=True)
    if len(distinct) < 2:
        raise MingciError(_TOO_FEW)
    splitter = GroupKFold(min(folds, len(distinct)), shuffle=True, random_state=seed)
    tables = []
    for train, test in splitter.split(groups, groups=groups):
        if not has_both_classes(labels.take(train)):
            raise MingciError(_TOO_FEW)
        fold = _full_fold if experiment.classifier == "full" else _paper_fold
        for is_corrected, judged in fold(experiment, evidence, labels, train, test, seed):
            constants = [*asdict(experiment).values(), is_corrected]
            truth = labels.take(test).select(["written", "source_word", "label"])
            columns = [*(pa.repeat(each, len(test)) for each in constants), *truth.columns, *judged]
            tables.append(pa.table(columns, schema=PREDICTIONS))
    return pa.concat_tables(tables)


Judged = Iterator[tuple[bool, list[pa.Array]]]
"""Whether the correction was applied, and the labels and scores."""


def _full_fold(
    _: Experiment, evidence: Evidence, labels: pa.Table, train: Ints, test: Ints, seed: int
) -> Judged:
    model = train_model(evidence.take(train), labels.take(train), method="full", seed=seed)
    judged = model.judge(evidence.take(test).in_sentences(labels["sentence"].take(test)))
    yield False, judged.select(["label", "score"]).columns


def _paper_fold(
    experiment: Experiment, evidence: Evidence, labels: pa.Table, train: Ints, test: Ints, seed: int
) -> Judged:
    ids = label_ids(labels["label"])
    train = train[ids[train] != INVALID]
    truth = ids[train] == METAPHOR
    threshold = learn_attribute_threshold(evidence.table.take(train), truth * 1.0)
    tested = evidence.table.take(test)
    voters = cluster_mates(tested, evidence.table)
    scored = np.concatenate([train, test, voters])
    blocks = feature_blocks(evidence.take(scored), experiment.features, threshold)
    own, rest = np.split(np.arange(len(scored)), [len(train)])
    margins = CLASSIFIERS[experiment.classifier](blocks, own, truth, rest, seed)
    margins, votes = np.split(margins, [len(test)])
    scores = (margins.astype(np.float64) + 1) / 2
    corrected = correct(tested, margins > 0, evidence.table.take(voters), votes > 0)
    for is_corrected, is_metaphor in ((False, margins > 0), (True, corrected)):
        yield is_corrected, [_BINARY.take(is_metaphor.astype(np.int8)), scores]
