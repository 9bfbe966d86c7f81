"""The folder that holds a user's cache, results and corrections."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from mingci.atomic import replacing
from mingci.errors import MingciError

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def open(cls, root: Path) -> Self:
        """The workspace at `root`, which need not exist yet. Nothing is written."""
        workspace = cls(root.resolve())
        if root.exists() and not root.is_dir():
            raise MingciError(f"The workspace {root} is a file; give --workspace a folder.")
        if workspace._marker.exists():
            try:
                version = int(json.loads(workspace._marker.read_bytes())["format_version"])
            except (ValueError, LookupError, TypeError):
                raise MingciError(f"{workspace._marker} is damaged; delete it.") from None
            if version > FORMAT_VERSION:
                raise MingciError(
                    f"The workspace {root} has format {version}, and this mingci reads "
                    f"{FORMAT_VERSION}; upgrade mingci, or choose another --workspace."
                )
        return workspace

    @classmethod
    def create(cls, root: Path) -> Self:
        workspace = cls.open(root)
        for folder in (workspace.cache, workspace.runs, workspace.manifests):
            folder.mkdir(parents=True, exist_ok=True)
        if not workspace._marker.exists():
            with replacing(workspace._marker) as path:
                path.write_text(json.dumps({"format_version": FORMAT_VERSION}))
        return workspace

    @property
    def cache(self) -> Path:
        return self.root / "cache"

    @property
    def runs(self) -> Path:
        return self.root / "runs"

    @property
    def manifests(self) -> Path:
        return self.root / "manifests"

    @property
    def run_lock(self) -> Path:
        """Held for the whole of a run."""
        return self.root / "run.lock"

    @property
    def prune_lock(self) -> Path:
        """Held while a run claims folders of the cache, or `prune` takes unclaimed ones."""
        return self.root / "prune.lock"

    @property
    def queries(self) -> Path:
        return self.root / "queries"

    @property
    def catalogue(self) -> Path:
        return self.root / "mingci.duckdb"

    @property
    def corrections(self) -> Path:
        return self.root / "corrections.parquet"

    @property
    def codings(self) -> Path:
        return self.root / "codings.parquet"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def has_moved(self) -> bool:
        """Whether the catalogue, whose views hold absolute paths, was made for another folder."""
        return self._home.exists() and self._home.read_bytes() != bytes(self.root)

    def note_home(self) -> None:
        with replacing(self._home) as draft:
            draft.write_bytes(bytes(self.root))

    @property
    def _home(self) -> Path:
        return self.manifests / "home"

    @property
    def _marker(self) -> Path:
        return self.root / "workspace.json"
