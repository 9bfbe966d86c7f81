"""Verdicts for any phrases, from the starter model or from a run's model and evidence."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.arrays import NO_INTS, Ints
from mingci.metaphor.asked import as_phrases, prepare_asked
from mingci.metaphor.features import Evidence
from mingci.metaphor.full import FullModel
from mingci.metaphor.models import MODEL_FILE, Model, load_model, starter_model
from mingci.metaphor.parsing import parse
from mingci.metaphor.phrases import rows_of
from mingci.metaphor.verdicts import JUDGEMENTS, apply_corrections, keys_of
from mingci.store.corrections import read_corrections
from mingci.store.outputs import read_all
from mingci.store.records import RunRecord, manifest
from mingci.store.workspace import Workspace

if TYPE_CHECKING:
    from mingci.metaphor.evidence import Gatherer

_BLOCK = 200_000


@dataclass(frozen=True)
class Classifier:
    workspace: Workspace
    run: RunRecord | None
    """None stands for the starter model."""

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        return cls(workspace, manifest(workspace, "run"))

    @property
    def user_words(self) -> list[str]:
        words: list[str] = self.run.inputs["recipe"]["user_words"] if self.run else []
        return words

    def model(self) -> Model:
        if self.run is None:
            return starter_model()
        [output] = self.run.outputs(self.workspace, "model")
        return load_model(output.folder / MODEL_FILE)

    def gatherer(self) -> "Gatherer | None":
        if self.run is None:
            return None
        from mingci.metaphor.evidence import Gatherer

        return Gatherer.of_run(self.workspace, self.run)

    def prepare(self, table: pa.Table) -> pa.Table:
        """ASKED from a user's table. A phrase that the run judged keeps its source word."""
        known = keys_of(self._verdicts) if self.run else None
        return prepare_asked(as_phrases(table), user_words=self.user_words, known=known)

    @cached_property
    def _verdicts(self) -> pa.Table:
        assert self.run
        return read_all(self.run.outputs(self.workspace, "verdicts"))

    def judge(self, asked: pa.Table) -> pa.Table:
        """JUDGEMENTS for a table of ASKED, row by row, with the user's corrections applied."""
        places, tables = [NO_INTS], [JUDGEMENTS.empty_table()]
        for rows, table in self._judge(asked):
            places.append(rows)
            tables.append(table)
        judged = pa.concat_tables(tables).take(np.argsort(np.concatenate(places)))
        return apply_corrections(judged, asked["phrase"], read_corrections(self.workspace))

    def _judge(self, asked: pa.Table) -> Iterator[tuple[Ints, pa.Table]]:
        is_new = np.ones(len(asked), bool)
        if self.run:
            known = self._verdicts
            found = rows_of(asked, keys_of(known))
            is_new = pc.or_(found.is_null(), pc.not_equal(asked["sentence"], "")).to_numpy()
            yield (
                np.flatnonzero(~is_new),
                known.select(JUDGEMENTS.names).take(found.filter(~is_new)),
            )
        if not is_new.any():
            return
        model, gatherer = self.model(), self.gatherer()
        new = pc.sort_indices(asked["source_word"]).to_numpy().astype(np.int64)
        new = new[is_new[new]]
        if gatherer:
            needs_search = np.ones(len(new), bool)
            if isinstance(model, FullModel):
                # It reads nothing from the backend for a phrase that has no hits.
                needs_search = gatherer.is_found(asked["phrase"].take(new).to_pylist())
            searched, new = new[needs_search], new[~needs_search]
            for rows, table in _judge_searched(asked.take(searched), model, gatherer):
                yield searched[rows], table
        for start in range(0, len(new), _BLOCK):
            block = asked.take(rows := new[start : start + _BLOCK])
            parts = parse(block["phrase"].to_pylist(), block["source_word"].to_pylist())
            evidence = Evidence(parts).in_sentences(block["sentence"], user_words=self.user_words)
            yield rows, model.judge(evidence)


def _judge_searched(
    asked: pa.Table, model: Model, gatherer: "Gatherer"
) -> Iterator[tuple[Ints, pa.Table]]:
    for gathered in gatherer.gather(asked):
        found = rows_of(asked, gathered.evidence.table)
        rows = np.flatnonzero(found.is_valid())
        own = gathered.evidence.take(found.drop_null().to_numpy())
        own = own.in_sentences(asked["sentence"].take(rows), user_words=gatherer.recipe.user_words)
        yield rows, model.judge(own, among=gathered.evidence)
