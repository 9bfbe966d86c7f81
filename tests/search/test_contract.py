"""The contract on the local backend, and that it catches backends which break it."""

import pytest

from mingci.search.contract import TEXTS, BackendContract
from mingci.search.local import LocalBackend


class TestLocal(BackendContract):
    @pytest.fixture
    def backend(self):
        return LocalBackend.from_texts(TEXTS)


def test_a_backend_that_matches_across_punctuation_fails():
    backend = LocalBackend.from_texts([text.replace("，", "") for text in TEXTS])
    with pytest.raises(AssertionError):
        BackendContract().test_only_exact_matches_count(backend)
    with pytest.raises(AssertionError):
        BackendContract().test_gaps_are_short_and_free_of_punctuation(backend)
