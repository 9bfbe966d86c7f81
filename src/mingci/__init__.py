"""mingci mines Chinese text for what its nouns mean. docs/commands.md lists these functions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mingci.errors import MingciError as MingciError

if TYPE_CHECKING:
    from mingci.api.annotate import annotate as annotate
    from mingci.api.annotate import highlight as highlight
    from mingci.api.classify import classify as classify
    from mingci.api.explain import explain as explain
    from mingci.api.export import export as export
    from mingci.api.export import results as results
    from mingci.api.flows import evaluate as evaluate
    from mingci.api.flows import find_concepts as find_concepts
    from mingci.api.flows import index as index
    from mingci.api.flows import run as run
    from mingci.api.measure import measure as measure
    from mingci.api.measure import noun_concepts as noun_concepts
    from mingci.api.operations import prune as prune
    from mingci.api.operations import serve as serve
    from mingci.api.report import write_report as write_report
    from mingci.api.review import agreement as agreement
    from mingci.api.review import disagreements as disagreements
    from mingci.api.review import forget_coder as forget_coder
    from mingci.api.review import import_review as import_review
    from mingci.api.review import review as review
    from mingci.api.search import concordance as concordance
    from mingci.api.search import count as count
    from mingci.api.sources import sources as sources
    from mingci.api.workspace import sql as sql
    from mingci.api.workspace import status as status

# Imported when first used, so that a look-up does not wait for what it does not need.
_MODULES = {
    "agreement": "review",
    "annotate": "annotate",
    "classify": "classify",
    "concordance": "search",
    "count": "search",
    "disagreements": "review",
    "evaluate": "flows",
    "explain": "explain",
    "export": "export",
    "find_concepts": "flows",
    "forget_coder": "review",
    "highlight": "annotate",
    "import_review": "review",
    "index": "flows",
    "measure": "measure",
    "noun_concepts": "measure",
    "prune": "operations",
    "results": "export",
    "review": "review",
    "run": "flows",
    "serve": "operations",
    "sources": "sources",
    "sql": "workspace",
    "status": "workspace",
    "write_report": "report",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'mingci' has no attribute {name!r}")
    return getattr(import_module(f"mingci.api.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return ["MingciError", *_MODULES]
