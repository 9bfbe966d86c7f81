"""The rebuild on the default corpus, with random vectors in BERT's place."""

import numpy as np
import pytest

from mingci.corpus.files import default_corpus
from mingci.lexicon import BLOCKS, CLASSES, Lexicon, unit
from mingci.metaphor.labels import starter_labels, starter_source_words
from mingci.resources import RESOURCES
from mingci.search.local import LocalBackend
from mingci.starter.lexicon import build_lexicon
from mingci.starter.model import choose_source_words, train_starter


@pytest.fixture(scope="module")
def corpus():
    return LocalBackend.from_texts(default_corpus()[-1].read_text("utf-8").splitlines()[:6000])


def test_a_lexicon_is_built_saved_and_loaded(corpus, tmp_path):
    def encode(words):
        return np.random.default_rng(0).standard_normal((2, len(words), 128), np.float32)

    build_lexicon(corpus, encode).save(tmp_path / "lexicon.npz")
    lexicon = Lexicon.load(tmp_path / "lexicon.npz")
    hotel, inn, author = unit(lexicon.embed(["酒店", "宾馆", "作者"], BLOCKS)["topic"])
    assert hotel @ inn > hotel @ author
    assert CLASSES[lexicon.classes[lexicon.ids["作者"]]] == "person"


def test_a_starter_model_is_trained(corpus):
    labels = starter_labels().take(np.arange(0, 60_000, 100))
    model = train_starter(corpus, labels)
    assert len(model.precedents.phrases) > 590
    assert model.judge_of_corpus is None


def test_the_shipped_source_words_follow_from_the_shipped_labels():
    assert starter_source_words() == choose_source_words(starter_labels())


def test_the_resources_stay_within_30_mb():
    assert sum(path.stat().st_size for path in RESOURCES.iterdir()) < 30e6
