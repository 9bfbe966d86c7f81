import pytest

from mingci.metaphor.candidates import merge, mine, mine_results
from mingci.search.local import LocalBackend


def mined(text, *source_words):
    [shard] = LocalBackend.from_texts([text]).shards
    return merge([mine(shard, source_words)])


@pytest.mark.parametrize(
    ("text", "source_word", "phrase"),
    [
        ("他在知识海洋里遨游。", "海洋", "知识海洋"),
        ("毕业生加入了就业大军。", "大军", "就业大军"),
        ("新手司机被称为马路杀手。", "杀手", "马路杀手"),
        ("这是人生的旅程。", "旅程", "人生的旅程"),
        ("面对巨大的漩涡。", "漩涡", "巨大的漩涡"),
        ("他刷了朋友圈。", "圈", "朋友圈"),
        ("出现了离职潮。", "潮", "离职潮"),
        ("他有钢铁般的意志。", "钢铁", "钢铁般的意志"),
    ],
)
def test_phrases_are_found_despite_the_tagger(text, source_word, phrase):
    assert mined(text, source_word)["phrase"].to_pylist() == [phrase]


@pytest.mark.parametrize("text", ["海洋很大。", "他喜欢。海洋", "在海洋里", "研究海洋学的人"])
def test_a_head_needs_a_modifier_and_must_end_a_word(text):
    assert len(mined(text, "海洋")) == 0


def test_a_word_that_ends_in_a_longer_noun_is_a_phrase_of_that_noun():
    assert mined("巩固统一战线。", "线", "战线")["source_word"].to_pylist() == ["战线"]


def test_spellings_are_counted_together_under_the_commonest():
    assert mined("在知識海洋。看知識海洋。在知识海洋。", "海洋").to_pylist() == [
        {"phrase": "知识海洋", "source_word": "海洋", "written": "知識海洋", "occurrences": 3}
    ]


def test_a_backends_results_are_mined_for_their_own_source_word():
    backend = LocalBackend.from_texts(["就业大军涌入知识海洋。", "刘邓大军南下。"])
    found = merge([mine_results(backend, ["海洋", "大军"], limit=10)])
    assert found["occurrences"].to_pylist() == [1, 1, 1]
    assert found["phrase"].to_pylist() == ["刘邓大军", "就业大军", "知识海洋"]
