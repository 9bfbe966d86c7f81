"""All that the full method's networks read of some phrases, in the order of their columns."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mingci.arrays import Flags, Floats, Ints
from mingci.metaphor.encoding import VECTOR_SIZE, Encoded
from mingci.metaphor.features import Evidence
from mingci.metaphor.network import Block
from mingci.metaphor.precedents import Precedents
from mingci.metaphor.senses import Senses


@dataclass(frozen=True)
class Reading:
    encoded: Encoded
    senses: Floats
    votes: Floats
    context: Floats
    """It has no columns if the model reads no contexts, or the phrases have none."""

    @classmethod
    def of(
        cls,
        evidence: Evidence,
        precedents: Precedents,
        folds: Ints | None = None,
        *,
        has_context: bool,
    ) -> Self:
        encoded = Encoded.of(evidence.table)
        senses = Senses.of(encoded.heads)
        context: Floats = np.zeros((len(evidence), 0), np.float32)
        if has_context and evidence.contexts:
            context = encoded.context_matrix(evidence.contexts, senses.topics())
        votes = precedents.votes(encoded, folds)
        return cls(encoded, senses.votes(encoded.modifiers), votes, context)

    @property
    def in_context(self) -> Flags:
        return np.asarray(self.context[:, -1:].any(axis=1))

    def matrix(self) -> Floats:
        return np.hstack([self.encoded.matrix(), self.senses, self.votes, self.context])

    def rest(self) -> Floats:
        """The columns after those of the two words."""
        return np.hstack([self.encoded.pairs, self.senses, self.votes, self.context])

    def blocks(self, needs_context: Flags) -> list[Block]:
        """How training hides the columns. The rates were chosen by cross-validation."""
        traits = self.encoded.heads.features.shape[1] - VECTOR_SIZE
        word = [Block(VECTOR_SIZE, dropout=0.35), Block(traits)]
        return [
            *(2 * word),
            Block(self.encoded.pairs.shape[1]),
            Block(self.senses.shape[1], absence=0.15),
            Block(self.votes.shape[1], absence=0.3),
            Block(self.context.shape[1], dropout=0.2, absence=0.45 * ~needs_context),
        ]
