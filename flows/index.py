"""Indexing a corpus, for `search` or into OpenSearch."""

from mingci.flows.corpus import CORPUS_STAGES, index_corpus
from mingci.flows.evidence import secret
from mingci.flows.workspace_flow import workspace_flow
from mingci.search.choice import connection_of
from mingci.search.opensearch import index_sentences
from mingci.settings import Settings
from mingci.store.records import RunRecord
from mingci.tasks.run import start_run


@workspace_flow
def index(settings: Settings) -> RunRecord:
    """Run the corpus stages alone, and send the sentences to OpenSearch if it is the backend."""
    with start_run("index", settings, CORPUS_STAGES) as run:
        corpus = index_corpus(run)
        if connection := connection_of(settings):
            index_sentences(connection, corpus.open().distinct_sentences(), secret=secret(run))
    return run.record
