"""A corpus that a run has indexed."""

from dataclasses import dataclass
from typing import Self

from mingci.search.local import LocalBackend
from mingci.store.outputs import Output
from mingci.store.records import RunRecord, manifests, no_run_yet
from mingci.store.workspace import Workspace


@dataclass(frozen=True)
class SavedCorpus:
    """The outputs of the corpus stages; the lists have an entry a shard."""

    documents: list[Output]
    sentences: list[Output]
    index: list[Output]
    repeats: Output

    @classmethod
    def of_run(cls, workspace: Workspace, record: RunRecord) -> Self:
        documents, sentences, index, [repeats] = (
            record.outputs(workspace, stage)
            for stage in ("documents", "sentences", "index", "repeats")
        )
        return cls(documents, sentences, index, repeats)

    @classmethod
    def latest(cls, workspace: Workspace) -> Self:
        """That of the last complete run of any flow."""
        if not (records := manifests(workspace)):
            raise no_run_yet(workspace)
        return cls.of_run(workspace, records[-1])

    @property
    def key(self) -> str:
        return self.repeats.key

    def open(self) -> LocalBackend:
        return LocalBackend.open([shard.folder for shard in self.index], self.repeats.read())
