"""A second opinion: boosted SVMs and a softmax that adjust a first guess at the four labels."""

from typing import Self

import msgspec
import numpy as np

from mingci.arrays import Floats, Ints
from mingci.metaphor.calibration import fit_softmax, log_softmax, odds
from mingci.metaphor.svm import BoostedMachines
from mingci.metaphor.verdicts import INVALID, LITERAL, METAPHOR

_SUPPORT = 192
_ROUNDS = 4
_PENALTY = 300


class Judge(msgspec.Struct):
    means: Floats
    scales: Floats
    machines: BoostedMachines
    weights: Floats

    def adjust(self, guess: Floats, features: Floats) -> Floats:
        """Log-probabilities from log-probabilities."""
        rows = (_inputs(guess, features) - self.means) / self.scales
        return log_softmax(guess + _terms(rows, self.machines.margins(rows), guess) @ self.weights)

    @classmethod
    def train(
        cls, guess: Floats, features: Floats, labels: Ints, halves: Ints, *, seed: int
    ) -> Self:
        """`guess` must come from a model that has not seen its row. `halves` are two folds."""
        from mingci.metaphor.boosting import BoostedSVC

        def fit_machines(among: Ints) -> BoostedMachines:
            valid = among[labels[among] != INVALID]
            among = valid if len(valid) else np.arange(len(labels))
            svm = BoostedSVC(
                n_estimators=_ROUNDS,
                n_support=_SUPPORT,
                gamma=0.3 / rows.shape[1],
                random_state=seed,
            )
            return svm.fit(rows[among], labels[among] == METAPHOR).machines_

        inputs = _inputs(guess, features)
        means, scales = inputs.mean(axis=0), inputs.std(axis=0) + 0.1
        rows = (inputs - means) / scales
        margins = np.zeros(len(labels), np.float32)
        for half in (0, 1):
            machines = fit_machines(np.flatnonzero(halves != half))
            margins[halves == half] = machines.margins(rows[halves == half])
        weights = fit_softmax(_terms(rows, margins, guess), labels, guess, penalty=_PENALTY)
        return cls(means, scales, fit_machines(np.arange(len(labels))), weights)


def _inputs(guess: Floats, features: Floats) -> Floats:
    return np.hstack([odds(guess), features], dtype=np.float32)


def _terms(rows: Floats, margins: Floats, guess: Floats) -> Floats:
    """The SVMs count by how far they disagree with the guess."""
    disagreement = margins - np.tanh((guess[:, METAPHOR] - guess[:, LITERAL]) / 2)
    return np.column_stack([rows, 4 * disagreement])
