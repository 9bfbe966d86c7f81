"""The rebuild on the default corpus, with random vectors in BERT's place."""

from pathlib import Path

import numpy as np
import pytest

from mingci.corpus.files import default_corpus
from mingci.lexicon import BLOCKS, CLASSES, Lexicon, unit
from mingci.metaphor.labels import load_labels, starter_source_words
from mingci.metaphor.models import starter_model
from mingci.resources import RESOURCES
from mingci.search.local import LocalBackend
from mingci.starter.labels import choose_source_words, training_labels
from mingci.starter.lexicon import build_lexicon
from mingci.starter.model import train_starter

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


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


@pytest.fixture(scope="module")
def labels():
    return training_labels()


def test_the_labels_reach_the_papers_scale_and_are_those_of_the_shipped_model(labels):
    phrases, learned = set(labels["phrase"].to_pylist()), set(starter_model().precedents.phrases())
    assert len(learned) > max(50_120, 0.99 * len(phrases))
    assert learned <= phrases


@pytest.mark.parametrize("name", ["fresh-phrases", "studied-phrases", "sentence-pairs"])
def test_no_sentence_or_phrase_that_measures_the_model_trains_it(labels, name):
    held = load_labels(BENCHMARKS / f"{name}.tsv")
    key = ["phrase", "source_word", "sentence"]
    assert len(held.join(labels, key, join_type="left anti")) == len(held)


def test_a_starter_model_is_trained(corpus, labels):
    model = train_starter(corpus, labels.take(np.arange(0, 240_000, 400)))
    assert len(model.precedents) > 590
    assert model.judge_of_corpus is None


def test_the_shipped_source_words_follow_from_the_shipped_labels(labels):
    assert starter_source_words() == choose_source_words(labels)


def test_the_resources_stay_within_30_mb():
    assert sum(path.stat().st_size for path in RESOURCES.iterdir()) < 30e6
