"""The method as published: context, attribute and cluster features, and the correction."""

from typing import Any, Self

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.arrays import Flags, Floats, Ints
from mingci.metaphor.calibration import fit_softmax, log_softmax
from mingci.metaphor.features import (
    Evidence,
    learn_attribute_threshold,
)
from mingci.metaphor.paper_features import feature_matrix
from mingci.metaphor.svm import BoostedMachines
from mingci.metaphor.verdicts import INVALID, LITERAL, METAPHOR, judgements

SVM_SETTINGS: dict[str, Any] = {
    "C": 6.0,
    "gamma": 0.12,
    "class_weight": "balanced",
    "n_estimators": 5,
    "n_support": 1024,
}

_CERTAIN = 0.9


class PaperModel(msgspec.Struct, tag="paper"):
    machines: BoostedMachines
    attribute_threshold: int
    calibration: Floats

    @classmethod
    def train(cls, evidence: Evidence, labels: Ints, *, seed: int) -> Self:
        from mingci.metaphor.boosting import BoostedSVC

        valid = np.flatnonzero(labels != INVALID)
        evidence, targets = evidence.take(valid), (labels[valid] == METAPHOR).astype(np.int64)
        threshold = learn_attribute_threshold(evidence.table, targets.astype(np.float32))
        rows = feature_matrix(evidence, "c", threshold)
        svm = BoostedSVC(**SVM_SETTINGS, random_state=seed)
        held = np.random.default_rng(seed).permutation(len(targets))[: len(targets) // 4]
        kept = np.setdiff1d(np.arange(len(targets)), held)
        margins = svm.fit(rows[kept], targets[kept]).machines_.margins(rows[held])
        calibration = fit_softmax(_terms(margins), targets[held], _guess(margins), penalty=1)
        return cls(svm.fit(rows, targets).machines_, threshold, calibration)

    def judge(self, evidence: Evidence, *, among: Evidence | None = None) -> pa.Table:
        """`among` holds the members of these phrases' clusters, whose predictions vote."""
        margins = self._margins(evidence)
        is_metaphor = margins > 0
        if among is not None:
            voters = among.take(cluster_mates(evidence.table, among.table))
            is_metaphor = correct(
                evidence.table, is_metaphor, voters.table, self._margins(voters) > 0
            )
        logits = _guess(margins) + _terms(margins) @ self.calibration
        scores = np.exp(log_softmax(logits))[:, METAPHOR] * evidence.is_phrase
        is_certain = (np.where(is_metaphor, scores, 1 - scores) >= _CERTAIN) & evidence.is_phrase
        return judgements(np.where(is_metaphor, METAPHOR, LITERAL), scores, is_certain)

    def _margins(self, evidence: Evidence) -> Floats:
        rows = feature_matrix(evidence, "c", self.attribute_threshold)
        return np.where(evidence.is_phrase, self.machines.margins(rows), -1)


def cluster_mates(table: pa.Table, among: pa.Table) -> Ints:
    """The rows of `among` that vote on the phrases of `table`. A source word itself has no vote."""
    shared = table.filter(pc.greater(table["cluster_size"], 1))["cluster"].combine_chunks()
    is_voter = pc.and_(among["is_member"], pc.not_equal(among["modifier"], ""))
    return np.flatnonzero(pc.and_(is_voter, pc.is_in(among["cluster"], shared)))


def correct(table: pa.Table, is_metaphor: Flags, voters: pa.Table, votes: Flags) -> Flags:
    """Step 9: where non-metaphors outnumber metaphors in a cluster, all are non-metaphors."""
    cluster = table["cluster"].fill_null(-1).to_numpy() + 1
    theirs = voters["cluster"].fill_null(-1).to_numpy() + 1
    balance = np.bincount(theirs, np.where(votes, 1, -1), cluster.max(initial=0) + 1)[cluster]
    # A phrase that is no member is not among the voters, so its own vote is added here.
    corrected: Flags = is_metaphor & (balance + ~table["is_member"].to_numpy() >= 0)
    return corrected


def _terms(margins: Floats) -> Floats:
    return np.column_stack([margins, np.ones_like(margins)])


def _guess(margins: Floats) -> Floats:
    return np.column_stack([-margins, margins])
