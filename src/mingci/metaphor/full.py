"""The full method: networks over word vectors, senses and precedents, and then a judge.

The networks need no corpus. The judge adds the paper's clusters and attributes, and so belongs to
one corpus and backend.
"""

from typing import Self

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from mingci.arrays import Flags, Floats, Ints
from mingci.metaphor.calibration import fit_softmax, log_softmax, odds
from mingci.metaphor.features import (
    Evidence,
    attribute_share,
    cluster_columns,
    learn_attribute_threshold,
)
from mingci.metaphor.judge import Judge
from mingci.metaphor.network import Network
from mingci.metaphor.precedents import Precedents
from mingci.metaphor.reading import Reading
from mingci.metaphor.verdicts import INVALID, LABELS, METAPHOR, judgements

FOLDS = 5
_PREFERENCE = np.array([1.0, 1.3, 1.0, 0.5])
"""F1 is highest where a metaphor needs a probability of half the F1, about 0.43, and not 0.5."""
_CERTAIN = 0.88
"""In cross-validation, at least 95% of such verdicts are right."""
_MIN_EVIDENCE = 100
_ABSENT = -30.0
_BLOCK = 100_000


class CorpusJudge(msgspec.Struct):
    judge: Judge
    attribute_threshold: int


class FullModel(msgspec.Struct, tag="full"):
    networks: list[Network]
    """Network k has not seen the phrases of fold k."""
    precedents: Precedents
    calibration: Floats
    absences: Floats
    """Added to the logits, to rule out a label that training never saw."""
    has_context: bool
    judge_of_corpus: CorpusJudge | None = None

    @classmethod
    def train(
        cls,
        evidence: Evidence,
        labels: Ints,
        *,
        seed: int,
        repeats: Ints | int = 1,
        typical: Flags | slice = slice(None),
    ) -> Self:
        """The networks see each row `repeats` times an epoch; the `typical` ones calibrate them."""
        folds = fold_of(evidence.table)
        precedents = Precedents.of(evidence.table, labels, folds)
        # The few labelled phrases that a small corpus holds are unlike those that it yields.
        contexts = evidence.contexts
        has_context = bool(contexts and np.mean(contexts.snippet_counts > 0) >= 0.5)
        reading = Reading.of(evidence, precedents, folds, has_context=has_context)
        rows, blocks = reading.matrix(), reading.blocks(_is_ambiguous(evidence.table, labels))
        networks = []
        for fold in range(FOLDS):
            held = folds == fold
            among = np.repeat(np.arange(len(labels)), (~held | held.all()) * repeats)
            seeded = seed * FOLDS + fold
            networks.append(Network.train(rows, labels, among, blocks=blocks, seed=seeded))

        absences = np.where(np.bincount(labels, minlength=len(LABELS)), 0, _ABSENT)
        # They are calibrated both with a context and without.
        reading.context[::2] = 0
        guess = _opinion(networks, absences, reading, folds)
        terms = _calibration_terms(guess, reading)
        calibration = fit_softmax(terms[typical], labels[typical], guess[typical], penalty=10)
        return cls(networks, precedents, calibration, absences.astype(np.float32), has_context)

    def with_corpus(self, evidence: Evidence, labels: Ints, *, seed: int) -> Self:
        """Add a judge that learns from the labelled phrases that the backend found."""
        found = np.flatnonzero(evidence.table["hits"].to_numpy())
        if len(found) < _MIN_EVIDENCE:
            return self
        evidence, labels = evidence.take(found), labels[found]
        folds = fold_of(evidence.table)
        threshold = learn_attribute_threshold(evidence.table, (labels == METAPHOR) * 1.0)
        guess, features = self.phrase_opinion(evidence, folds), _searched(evidence, threshold)
        judge = Judge.train(guess, features, labels, folds % 2, seed=seed)
        return msgspec.structs.replace(self, judge_of_corpus=CorpusJudge(judge, threshold))

    def with_precedents(self, parts: pa.Table, labels: Ints) -> Self:
        precedents = self.precedents.updated(parts, labels, fold_of(parts))
        return msgspec.structs.replace(self, precedents=precedents)

    def judge(self, evidence: Evidence, *, among: Evidence | None = None) -> pa.Table:
        """`among` is for the paper's correction, which this method does without."""
        probabilities = self.probabilities(evidence)
        labels = (probabilities * _PREFERENCE).argmax(axis=1)
        is_sure = probabilities[np.arange(len(labels)), labels] >= _CERTAIN
        # So few labels cannot calibrate a probability.
        is_sure &= len(self.precedents) >= _MIN_EVIDENCE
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

    def word_opinion(self, parts: pa.Table) -> Floats:
        """The networks' log-probabilities from the lexicon and the sense dictionary alone."""
        reading = Reading.of(Evidence(parts), self.precedents, has_context=False)
        reading.votes[:] = 0
        return _opinion(self.networks, self.absences, reading)

    def phrase_opinion(self, evidence: Evidence, folds: Ints | None = None) -> Floats:
        """Log-probabilities. With `folds`, no row's own label takes part."""
        reading = Reading.of(evidence, self.precedents, folds, has_context=self.has_context)
        guess = _opinion(self.networks, self.absences, reading, folds)
        return log_softmax(guess + _calibration_terms(guess, reading) @ self.calibration)

    def corpus_opinion(self, evidence: Evidence, guess: Floats) -> Floats:
        if not (self.judge_of_corpus and evidence.is_searched):
            return guess
        features = _searched(evidence, self.judge_of_corpus.attribute_threshold)
        is_found = evidence.table["hits"].to_numpy() > 0
        return np.where(
            is_found[:, None], self.judge_of_corpus.judge.adjust(guess, features), guess
        )


def fold_of(parts: pa.Table) -> Ints:
    """A quarter of the source words fall whole into a fold, and the rest phrase by phrase.

    The networks are thus calibrated, and judged, on both unseen and seen source words.
    """
    heads, phrases = (
        np.array([xxhash.xxh32_intdigest(text.encode()) for text in parts[name].to_pylist()], int)
        for name in ("source_word", "phrase")
    )
    return np.where(heads % 4 == 0, heads // 4, phrases) % FOLDS


def _opinion(
    networks: list[Network], absences: Floats, reading: Reading, folds: Ints | None = None
) -> Floats:
    """Log-probabilities from all networks, or with `folds` from the one that left the row out."""
    rest, words = reading.rest(), (reading.encoded.modifiers, reading.encoded.heads)
    total = np.zeros((len(rest), len(LABELS)), np.float32)
    for fold, network in enumerate(networks):
        rows = slice(None) if folds is None else folds == fold
        tables = [(each.features, each.ids[rows]) for each in words]
        total[rows] += network.log_probabilities(tables, rest[rows])
    return log_softmax(total / (len(networks) if folds is None else 1) + absences)


def _is_ambiguous(parts: pa.Table, labels: Ints) -> Flags:
    """Whether a phrase also has another label, so that only its context can tell which."""
    ids = parts["phrase"].combine_chunks().dictionary_encode().indices.to_numpy()
    some = np.zeros(len(ids), labels.dtype)
    some[ids] = labels
    return np.isin(ids, ids[some[ids] != labels])


def _calibration_terms(guess: Floats, reading: Reading) -> Floats:
    terms = np.column_stack([odds(guess) / 4, np.ones(len(guess), np.float32)])
    return np.hstack([terms, terms * reading.in_context[:, None]])


def _searched(evidence: Evidence, threshold: int) -> Floats:
    share = attribute_share(evidence.table, threshold)
    hits = np.log1p(evidence.table["hits"].to_numpy())
    columns = [hits, np.sqrt(np.maximum(share, 0)), share < 0, cluster_columns(evidence.table)]
    return np.column_stack(columns).astype(np.float32)
