import pyarrow as pa
import rjieba

from mingci.corpus.documents import DOCUMENTS
from mingci.corpus.sentences import split_sentences
from mingci.corpus.tokens import tokenise

TEXT = "李海洋在知识海洋里遇见了三艘船和就业大军。"


def pairs(tokens):
    return list(zip(tokens["word"].to_pylist(), tokens["tag"].to_pylist(), strict=True))


def test_tagging_the_vocabulary_equals_tagging_the_text():
    assert pairs(tokenise(split_sentences([TEXT]))) == rjieba.tag(TEXT)


def test_a_user_dictionary_steers_the_segmenter_for_that_call_only():
    sentences = split_sentences([TEXT])
    assert ("知识海洋", "n") in pairs(tokenise(sentences, user_words=["知識海洋"]))
    assert "知识海洋" not in tokenise(sentences)["word"].to_pylist()


def test_tagged_documents_keep_their_tokens_beside_raw_ones():
    tagged = {"text": "三艘船。知識", "token_starts": [0, 1, 2, 3, 4], "tags": list("mqnwn")}
    documents = pa.Table.from_pylist([{"text": "你好"}, tagged, {"text": "大军"}], DOCUMENTS)
    tokens = tokenise(split_sentences(documents["text"].to_pylist()), documents)
    assert pairs(tokens)[1:-1] == list(zip(["三", "艘", "船", "。", "知识"], "mqnwn", strict=True))
    assert tokens["sentence"].to_pylist() == [0, 1, 1, 1, 1, 2, 3]
