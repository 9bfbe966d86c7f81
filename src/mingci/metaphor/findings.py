"""What a run found, as it stands after the user's corrections."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pyarrow as pa

from mingci.metaphor.verdicts import apply_corrections
from mingci.search.saved import SavedCorpus
from mingci.store.corrections import read_corrections
from mingci.store.outputs import read_all
from mingci.store.records import RunRecord, manifest, no_run_yet
from mingci.store.workspace import Workspace


@dataclass(frozen=True)
class Findings:
    workspace: Workspace
    run: RunRecord

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        if (run := manifest(workspace, "run")) is None:
            raise no_run_yet(workspace)
        return cls(workspace, run)

    @property
    def key(self) -> list[str]:
        verdicts = self.run.outputs(self.workspace, "verdicts")
        documents = self.corpus.documents
        return [self.corpus.key, *(each.key for each in (*documents, *verdicts))]

    @property
    def corpus(self) -> SavedCorpus:
        return SavedCorpus.of_run(self.workspace, self.run)

    @cached_property
    def verdicts(self) -> pa.Table:
        table = self.read("verdicts")
        judged = apply_corrections(table, table["normalised"], read_corrections(self.workspace))
        for name in judged.column_names:
            table = table.set_column(table.column_names.index(name), name, judged[name])
        return table

    def read(self, stage: str, *columns: str) -> pa.Table:
        return read_all(self.run.outputs(self.workspace, stage), columns or None)

    def clusters(self) -> pa.ChunkedArray:
        """That of each verdict. A number stands for one cluster within a source word only."""
        is_reported = self.read("phrases", "is_reported")["is_reported"]
        return self.read("features", "cluster")["cluster"].filter(is_reported)
