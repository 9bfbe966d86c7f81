"""The full method: networks over word vectors, then two judges.

The first judge adds the labelled precedents, and needs no corpus. The second adds the paper's
clusters and attributes, and so belongs to one corpus and backend.
"""

from typing import Self

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from mingci.arrays import Floats, Ints
from mingci.metaphor.calibration import log_softmax
from mingci.metaphor.encoding import VECTOR_SIZE, Encoded
from mingci.metaphor.features import (
    Evidence,
    attribute_share,
    cluster_columns,
    learn_attribute_threshold,
)
from mingci.metaphor.judge import Judge
from mingci.metaphor.network import Network
from mingci.metaphor.precedents import Precedents
from mingci.metaphor.verdicts import INVALID, LABELS, METAPHOR, judgements

FOLDS = 5
_DROPOUT = {"modifier": 0.27, "head": 0.3, "context": 0.2}
# Chosen for F1 by cross-validation. A phrase that is given with no sentence is seldom invalid.
_PREFERENCE, _BARE_PREFERENCE = np.array([1.0, 1.15, 1.0, 0.7]), np.array([1.0, 1.3, 1.0, 0.4])
_CERTAIN = 0.85
_MIN_EVIDENCE = 100
_ABSENT = -30.0
_BLOCK = 50_000


class CorpusJudge(msgspec.Struct):
    judge: Judge
    attribute_threshold: int


class FullModel(msgspec.Struct, tag="full"):
    networks: list[Network]
    """Network k has not seen the phrases of fold k."""
    precedents: Precedents
    judge_of_phrases: Judge
    absences: Floats
    """Added to the logits, to rule out a label that training never saw."""
    has_context: bool
    judge_of_corpus: CorpusJudge | None = None

    @classmethod
    def train(cls, evidence: Evidence, labels: Ints, *, seed: int, repeats: Ints | int = 1) -> Self:
        """`repeats` is how often the networks see each row in an epoch."""
        parts, encoded = evidence.table, Encoded.of(evidence.table)
        # The few labelled phrases that a small corpus holds are unlike those that it yields.
        contexts = evidence.contexts
        has_context = bool(contexts and np.mean(contexts.snippet_counts > 0) >= 0.5)
        rows = encoded.matrix()
        context_at = rows.shape[1]
        if contexts and has_context:
            rows = np.hstack([rows, encoded.context_matrix(contexts)])
        dropout = np.zeros(rows.shape[1])
        dropout[:VECTOR_SIZE] = _DROPOUT["modifier"]
        dropout[encoded.modifiers.features.shape[1] :][:VECTOR_SIZE] = _DROPOUT["head"]
        dropout[context_at:-1] = _DROPOUT["context"]

        folds, networks = fold_of(parts), []
        is_bare = (np.arange(len(labels)) % 2 == 0) | (not has_context)
        guess = np.zeros((len(labels), len(LABELS)), np.float32)
        for fold in range(FOLDS):
            held = folds == fold
            among = np.repeat(np.arange(len(labels)), (~held | held.all()) * repeats)
            network = Network.train(
                rows,
                labels,
                among,
                dropout=dropout,
                context_at=context_at,
                seed=seed * FOLDS + fold,
            )
            guess[held & is_bare] = network.log_probabilities([], rows[held & is_bare, :context_at])
            guess[held & ~is_bare] = network.log_probabilities([], rows[held & ~is_bare])
            networks.append(network)

        absences = np.where(np.bincount(labels, minlength=len(LABELS)), 0, _ABSENT)
        precedents = Precedents.of(parts, labels, folds)
        in_context = ~is_bare & (rows[:, -1] > 0)
        features = np.column_stack([encoded.summary(), precedents.votes(parts, folds), in_context])
        judge = Judge.train(
            log_softmax(guess + absences), features, labels, folds % 2, penalty=20, seed=seed
        )
        return cls(networks, precedents, judge, absences.astype(np.float32), has_context)

    def with_corpus(self, evidence: Evidence, labels: Ints, *, seed: int) -> Self:
        """Add a judge that learns from the labelled phrases that the backend found."""
        found = np.flatnonzero(evidence.table["hits"].to_numpy())
        if len(found) < _MIN_EVIDENCE:
            return self
        evidence, labels = evidence.take(found), labels[found]
        folds = fold_of(evidence.table)
        threshold = learn_attribute_threshold(evidence.table, (labels == METAPHOR) * 1.0)
        guess, features = self.phrase_opinion(evidence, folds), _searched(evidence, threshold)
        judge = Judge.train(guess, features, labels, folds % 2, penalty=300, seed=seed)
        return msgspec.structs.replace(self, judge_of_corpus=CorpusJudge(judge, threshold))

    def with_precedents(self, parts: pa.Table, labels: Ints) -> Self:
        precedents = self.precedents.updated(parts, labels, fold_of(parts))
        return msgspec.structs.replace(self, precedents=precedents)

    def judge(self, evidence: Evidence, *, among: Evidence | None = None) -> pa.Table:
        """`among` is for the paper's correction, which this method does without."""
        probabilities = self.probabilities(evidence)
        counts = evidence.contexts.snippet_counts if evidence.contexts else np.zeros(len(evidence))
        preferences = np.where(counts[:, None], _PREFERENCE, _BARE_PREFERENCE)
        labels = (probabilities * preferences).argmax(axis=1)
        is_sure = probabilities[np.arange(len(labels)), labels] >= _CERTAIN
        # So few labels cannot calibrate a probability.
        is_sure &= len(self.precedents.labels) >= _MIN_EVIDENCE
        return judgements(labels, probabilities[:, METAPHOR], is_sure & evidence.is_phrase)

    def probabilities(self, evidence: Evidence) -> Floats:
        """A column for each of LABELS. What has no modifier is invalid."""
        result = np.zeros((len(evidence), len(LABELS)), np.float32)
        result[:, INVALID] = 1
        # Blocks bound the memory. Sorted, each has few source words to look up.
        order = pc.sort_indices(evidence.table["source_word"]).to_numpy()
        order = order[evidence.is_phrase[order]]
        for start in range(0, len(order), _BLOCK):
            rows = order[start : start + _BLOCK]
            block = evidence.take(rows)
            result[rows] = np.exp(self.corpus_opinion(block, self.phrase_opinion(block)))
        return result

    def network_opinion(
        self, encoded: Encoded, folds: Ints, context: Floats | None = None
    ) -> Floats:
        """The mean of all networks for fold -1, and else the one that has not seen that fold."""
        rest = encoded.pairs if context is None else np.hstack([encoded.pairs, context])
        total = np.zeros((len(rest), len(LABELS)), np.float32)
        for fold, network in enumerate(self.networks):
            rows = np.flatnonzero((folds < 0) | (folds == fold))
            words = [(each.features, each.ids[rows]) for each in (encoded.modifiers, encoded.heads)]
            total[rows] += network.log_probabilities(words, rest[rows])
        total[folds < 0] /= len(self.networks)
        return log_softmax(total + self.absences)

    def phrase_opinion(self, evidence: Evidence, folds: Ints | None = None) -> Floats:
        """Log-probabilities. With `folds`, no row's own label takes part."""
        parts, encoded = evidence.table, Encoded.of(evidence.table)
        context, in_context = None, np.zeros(len(parts), bool)
        if self.has_context and evidence.contexts:
            context = encoded.context_matrix(evidence.contexts)
            in_context = context[:, -1] > 0
        folds = np.full(len(parts), -1) if folds is None else folds
        features = [encoded.summary(), self.precedents.votes(parts, folds), in_context]
        guess = self.network_opinion(encoded, folds, context)
        return self.judge_of_phrases.adjust(guess, np.column_stack(features))

    def corpus_opinion(self, evidence: Evidence, guess: Floats) -> Floats:
        if not (self.judge_of_corpus and evidence.is_searched):
            return guess
        features = _searched(evidence, self.judge_of_corpus.attribute_threshold)
        is_found = evidence.table["hits"].to_numpy() > 0
        return np.where(
            is_found[:, None], self.judge_of_corpus.judge.adjust(guess, features), guess
        )


def fold_of(parts: pa.Table) -> Ints:
    """A third of the source words fall whole into a fold, and the rest phrase by phrase.

    The judges thus learn how far to trust the networks on both unseen and seen source words.
    """
    heads, phrases = (
        np.array([xxhash.xxh32_intdigest(text.encode()) for text in parts[name].to_pylist()], int)
        for name in ("source_word", "phrase")
    )
    return np.where(heads % 3 == 0, heads // 3, phrases) % FOLDS


def _searched(evidence: Evidence, threshold: int) -> Floats:
    share = attribute_share(evidence.table, threshold)
    hits = np.log1p(evidence.table["hits"].to_numpy())
    columns = [hits, np.sqrt(np.maximum(share, 0)), share < 0, cluster_columns(evidence.table)]
    return np.column_stack(columns).astype(np.float32)
