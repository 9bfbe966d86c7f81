"""A network with one hidden layer, from an encoded phrase and its context to the four labels."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import msgspec
import numpy as np

from mingci.arrays import Floats, Ints, offsets
from mingci.metaphor.calibration import log_softmax
from mingci.metaphor.verdicts import LABELS

_MIN_HIDDEN, _MAX_HIDDEN = 64, 384
_ROWS_A_UNIT = 50
_CACHED_ROWS = 512
_BATCH = 256
_MASKS = 16 * _BATCH
_EPOCHS = 10
_MIN_STEPS = 100
_RATE = 4e-3
_DECAY = 0.4
_HIDDEN_DROPOUT = 0.2


class Block(NamedTuple):
    """Columns of one kind, and how much of them training hides."""

    width: int
    dropout: float = 0
    absence: float | Floats = 0
    """How often a row, or each row, is shown without it, so that the network can do without."""


class Network(msgspec.Struct):
    first: Floats
    first_bias: Floats
    second: Floats
    second_bias: Floats

    def log_probabilities(self, words: Sequence[tuple[Floats, Ints]], rest: Floats) -> Floats:
        """For rows made of a row of each table in `words`, by id, and then the columns `rest`.

        Each distinct word is multiplied once. The context's columns come last, and may be left out.
        """
        widths = [table.shape[1] for table, _ in words]
        *of_words, of_rest = np.split(self.first.astype(np.float32), np.cumsum(widths, dtype=int))
        sums = [(table @ own, ids) for (table, ids), own in zip(words, of_words, strict=True)]
        logits = np.zeros((len(rest), len(LABELS)), self.second.dtype)
        for start in range(0, len(rest), _CACHED_ROWS):
            rows = slice(start, start + _CACHED_ROWS)
            hidden = rest[rows] @ of_rest[: rest.shape[1]] + self.first_bias
            for table, ids in sums:
                hidden += table[ids[rows]]
            logits[rows] = np.maximum(hidden, 0, out=hidden) @ self.second
        return log_softmax(logits + self.second_bias)

    @classmethod
    def train(
        cls, rows: Floats, labels: Ints, among: Ints, *, blocks: Sequence[Block], seed: int
    ) -> Self:
        """AdamW on the rows `among`, whose columns are those of `blocks`."""
        random = np.random.default_rng(seed)
        hidden = int(np.clip(len(among) // _ROWS_A_UNIT, _MIN_HIDDEN, _MAX_HIDDEN))
        shapes = [(rows.shape[1], hidden), (hidden,), (hidden, len(LABELS)), (len(LABELS),)]
        weights = [
            random.standard_normal(shape, np.float32) * (len(shape) - 1) * 0.5 / shape[0] ** 0.5
            for shape in shapes
        ]
        means, squares = ([np.zeros_like(each) for each in weights] for _ in range(2))
        network, size = cls(*weights), min(_BATCH, len(among))
        steps = max(_EPOCHS * len(among) // size, _MIN_STEPS)
        passes = [random.permutation(among) for _ in range(steps * size // len(among) + 1)]
        batches = np.concatenate(passes)[: steps * size].reshape(steps, size)
        # Drawing a mask for every step would cost more than the step.
        masks = np.hstack([_masks(block.width, block.dropout, random) for block in blocks])
        gates = _masks(hidden, _HIDDEN_DROPOUT, random)
        columns = pairwise(offsets([block.width for block in blocks]))
        absences = [
            (slice(*span), np.broadcast_to(block.absence, len(rows)))
            for span, block in zip(columns, blocks, strict=True)
            if np.any(block.absence)
        ]
        for step, batch in enumerate(batches, 1):
            mask_at, gate_at = random.integers(_MASKS - size, size=2)
            inputs = rows[batch] * masks[mask_at : mask_at + size]
            for span, chances in absences:
                inputs[random.random(size) < chances[batch], span] = 0
            gradients = network._gradients(inputs, labels[batch], gates[gate_at : gate_at + size])
            rate = _RATE * (1 - (step - 1) / steps)
            correction = (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            for weight, gradient, mean, square in zip(
                weights, gradients, means, squares, strict=True
            ):
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient * gradient + 1e-16 - square)
                weight *= 1 - rate * _DECAY
                weight -= rate * correction * mean / np.sqrt(square)
        # Half precision halves the model's file, and is far finer than the dropout's noise.
        return msgspec.structs.replace(network, first=network.first.astype(np.float16))

    def _gradients(self, inputs: Floats, labels: Ints, gates: Floats) -> list[Floats]:
        sums = inputs @ self.first + self.first_bias
        gates = gates * (sums > 0)
        hidden = sums * gates
        errors = np.exp(log_softmax(hidden @ self.second + self.second_bias))
        errors[np.arange(len(labels)), labels] -= 1
        back = errors @ self.second.T * gates
        return [inputs.T @ back, back.sum(axis=0), hidden.T @ errors, errors.sum(axis=0)]


def _masks(width: int, dropout: float, random: np.random.Generator) -> Floats:
    return (random.random((_MASKS, width)) >= dropout).astype(np.float32) / (1 - dropout)
