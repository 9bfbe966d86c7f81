"""The files that an export must not overwrite."""

from pathlib import Path

from mingci.store.outputs import read_all
from mingci.store.records import manifests
from mingci.store.workspace import Workspace

_LISTS = "labels sources phrases attributes user_dictionary nouns measure_dictionary"


def protected_files(workspace: Workspace) -> list[Path]:
    """The user's corrections, and whatever the workspace's runs have read."""
    files = [workspace.corrections, workspace.codings]
    for run in manifests(workspace):
        corpus = list(map(Path, run.settings["corpus"]))
        files += [*corpus, *map(Path, filter(None, map(run.settings.get, _LISTS.split())))]
        if folders := [path.resolve() for path in corpus if path.is_dir()]:
            sources = read_all(run.outputs(workspace, "documents"), ["source"])["source"]
            # A source starts with its folder's name, or with as many parts as tell it from another.
            bases = {base for folder in folders for base in folder.parents[:2]}
            files += [base / source for source in sources.unique().to_pylist() for base in bases]
    return files
