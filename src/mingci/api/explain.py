"""Why a phrase has its verdict."""

import pyarrow as pa

from mingci.api.workspace import Folder, open_workspace
from mingci.errors import MingciError
from mingci.metaphor.classifier import Classifier
from mingci.metaphor.explanation import Explanation, explain_phrase


def explain(
    phrase: str,
    *,
    source_word: str = "",
    sentence: str = "",
    limit: int = 8,
    workspace: Folder = None,
) -> Explanation:
    """A phrase's verdict, with what drove the score and, after a run, the corpus's evidence."""
    if not phrase.strip() or limit < 1:
        raise MingciError("Give a phrase, such as 知识海洋, and a limit of 1 or more.")
    classifier = Classifier.of(open_workspace(workspace))
    try:
        given = pa.table({"phrase": [phrase], "source_word": [source_word], "sentence": [sentence]})
    except UnicodeError:
        raise MingciError("The phrase is not text; check the terminal's encoding.") from None
    return explain_phrase(classifier, classifier.prepare(given), limit=limit)
