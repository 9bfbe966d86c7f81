"""From a corpus to each phrase's evidence. The flows `run` and `evaluate` share it."""

from typing import Any

from prefect.blocks.system import Secret

from mingci.errors import MingciError
from mingci.metaphor.inputs import Inputs
from mingci.metaphor.saved import SavedEvidence
from mingci.search.choice import Search
from mingci.search.saved import SavedCorpus
from mingci.tasks import evidence
from mingci.tasks.run import Run

EVIDENCE_STAGES = [
    evidence.candidates,
    evidence.phrases,
    evidence.snippets,
    evidence.contexts,
    evidence.clusters,
    evidence.attributes,
    evidence.attribute_hits,
    evidence.features,
]


def gather_evidence(run: Run, corpus: SavedCorpus, inputs: Inputs) -> list[SavedEvidence]:
    recipe = inputs.recipe
    search = Search.of(
        run.settings, run.workspace, corpus, session=run.record.id, secret=secret(run)
    )
    origins: dict[str, list[Any]] = {"corpus": corpus.index, "backend": [search], "none": []}

    candidates = run.each(
        evidence.candidates,
        {"origin": origins[recipe.candidates]},
        source_words=inputs.mined_words,
        limit=recipe.snippet_limit if recipe.candidates == "backend" else 0,
    )
    phrases = run.each(
        evidence.phrases,
        {},
        candidates=candidates,
        guests=inputs.guests.select(["phrase", "source_word", "written"]),
        asked=inputs.asked,
        source_words=inputs.source_words,
    )
    snippets = run.each(
        evidence.snippets, {"phrases": phrases}, search=search, limit=recipe.snippet_limit
    )
    found = {"phrases": phrases, "snippets": snippets}
    contexts = run.each(evidence.contexts, found, search=search, user_words=recipe.user_words)
    clusters = run.each(
        evidence.clusters,
        {**found, "contexts": contexts},
        threshold=recipe.cluster_threshold,
        low_frequency=recipe.low_frequency,
    )
    attributes = run.one(
        evidence.attributes, phrases=phrases, search=search, given=recipe.attributes
    )
    hits = run.each(evidence.attribute_hits, found, attributes=attributes, search=search)
    features = run.each(
        evidence.features,
        {**found, "clusters": clusters, "attribute_hits": hits},
        attributes=attributes,
    )
    return list(map(SavedEvidence, phrases, contexts, features))


def secret(run: Run) -> str | None:
    """The value of the Prefect secret that the settings name, if they name one."""
    if (name := run.settings.backend_secret_block) is None:
        return None
    try:
        return str(Secret.load(name).get())  # type: ignore[union-attr]
    except ValueError:
        raise MingciError(f"Prefect has no secret block {name!r}; create it first.") from None
