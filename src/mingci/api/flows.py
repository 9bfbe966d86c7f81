"""Starting the flows. Options are the settings of docs/settings.md.

Each checks its input first, since a fault is cheaper to report before Prefect has started. It
imports only what that takes, and the rest while Prefect's server loads.
"""

import logging
from collections.abc import Callable
from typing import Any

from mingci.corpus.files import find_files
from mingci.errors import MingciError
from mingci.flows.launch import launch
from mingci.settings import Settings, load_settings
from mingci.store.records import RunRecord
from mingci.store.workspace import Workspace


def run(**options: Any) -> RunRecord:
    """Mine a corpus and give each phrase a verdict."""
    return launch("run", _checked(options, _read_own_lists))


def evaluate(**options: Any) -> RunRecord:
    """Repeat the metaphor paper's experiments, with the full method beside them."""
    return launch("evaluate", _checked(options, _read_own_lists))


def index(**options: Any) -> RunRecord:
    """Index a corpus for searching: in the workspace, and in OpenSearch if that is the backend."""
    settings = _checked(options)
    if settings.backend not in ("local", "opensearch"):
        raise MingciError(f"mingci cannot index into {settings.backend}; choose opensearch.")
    return launch("index", settings)


def find_concepts(**options: Any) -> RunRecord:
    """Group nouns into concepts by their measure words."""
    from mingci.concepts.inputs import Inputs

    return launch("concepts", _checked(options, Inputs.read))


def _read_own_lists(settings: Settings) -> None:
    """With none of the user's, there is only the starter data, which is sound and slow to read."""
    lists = (settings.labels, settings.sources, settings.phrases, settings.attributes)
    if any(lists) or settings.user_dictionary:
        from mingci.metaphor.inputs import Inputs

        Inputs.read(settings)


def _checked(options: dict[str, Any], read: Callable[[Settings], object] | None = None) -> Settings:
    settings = load_settings(**options)
    workspace = Workspace.open(settings.workspace)
    if settings.corpus:
        find_files(settings.corpus, exclude=workspace.root)
    if settings.backend != "local":
        from mingci.search.choice import Search

        Search.of(settings, workspace, None).open()
    if read:
        # The flow reads them again, and says then what it skips.
        logging.disable(logging.INFO)
        try:
            read(settings)
        finally:
            logging.disable(logging.NOTSET)
    return settings
