"""The opening that all flows share."""

from mingci.corpus.files import default_corpus, find_files
from mingci.search.saved import SavedCorpus
from mingci.tables.inputs import read_words
from mingci.tasks import corpus
from mingci.tasks.progress import say
from mingci.tasks.run import Run

CORPUS_STAGES = [corpus.documents, corpus.sentences, corpus.tokens, corpus.index, corpus.repeats]


def index_corpus(run: Run) -> SavedCorpus:
    settings = run.settings
    if not settings.corpus:
        say("No --corpus was given, so this run reads the starter corpus.")
    files, skipped = find_files(settings.corpus or default_corpus(), exclude=run.workspace.root)
    user_words = read_words(settings.user_dictionary) if settings.user_dictionary else []
    packs = corpus.plan_packs(files, run.workspace, run.record.flow)

    documents = run.each(corpus.documents, {"pack": packs})
    sentences = run.each(corpus.sentences, {"documents": documents})
    tokens = run.each(
        corpus.tokens, {"documents": documents, "sentences": sentences}, user_words=user_words
    )
    index = run.each(corpus.index, {"sentences": sentences, "tokens": tokens})
    repeats = run.one(corpus.repeats, documents=documents, sentences=sentences, index=index)

    run.record.skipped = dict(skipped + corpus.skipped_documents(documents))
    return SavedCorpus(documents, sentences, index, repeats)
