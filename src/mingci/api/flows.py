"""Starting the flows. Options are the settings of docs/settings.md."""

from typing import Any

from mingci.flows.launch import launch
from mingci.settings import load_settings
from mingci.store.records import RunRecord


def run(**options: Any) -> RunRecord:
    """Mine a corpus and give each phrase a verdict."""
    return launch("run", load_settings(**options))


def find_concepts(**options: Any) -> RunRecord:
    """Group nouns into concepts by their measure words."""
    return launch("concepts", load_settings(**options))


def evaluate(**options: Any) -> RunRecord:
    """Repeat the metaphor paper's experiments, with the full method beside them."""
    return launch("evaluate", load_settings(**options))
