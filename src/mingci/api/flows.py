"""Starting the flows. Options are the settings of docs/settings.md.

Each checks its input first, since a fault is cheaper to report before Prefect has started.
"""

from typing import Any

from mingci.corpus.files import find_files
from mingci.errors import MingciError
from mingci.flows.launch import launch
from mingci.metaphor.inputs import Inputs
from mingci.search.choice import Search
from mingci.settings import Settings, load_settings
from mingci.store.records import RunRecord
from mingci.store.workspace import Workspace


def run(**options: Any) -> RunRecord:
    """Mine a corpus and give each phrase a verdict."""
    settings = _checked(options)
    Inputs.read(settings)
    return launch("run", settings)


def evaluate(**options: Any) -> RunRecord:
    """Repeat the metaphor paper's experiments, with the full method beside them."""
    settings = _checked(options)
    Inputs.read(settings)
    return launch("evaluate", settings)


def index(**options: Any) -> RunRecord:
    """Index a corpus for searching: in the workspace, and in OpenSearch if that is the backend."""
    settings = _checked(options)
    if settings.backend not in ("local", "opensearch"):
        raise MingciError(f"mingci cannot index into {settings.backend}; choose opensearch.")
    return launch("index", settings)


def find_concepts(**options: Any) -> RunRecord:
    """Group nouns into concepts by their measure words."""
    return launch("concepts", load_settings(**options))


def _checked(options: dict[str, Any]) -> Settings:
    settings = load_settings(**options)
    workspace = Workspace.open(settings.workspace)
    if settings.corpus:
        find_files(settings.corpus, exclude=workspace.root)
    if remote := Search.of(settings, workspace, None).remote:
        remote.open()
    return settings
