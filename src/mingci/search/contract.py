"""The tests that every backend passes.

Subclass `BackendContract` in a pytest module, with a `backend` fixture that searches `TEXTS`.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from itertools import product

from mingci.corpus.sentences import split_sentences
from mingci.search.backend import MAX_GAP, Backend

TEXTS = [
    "他在知识海洋里遨游。知识海洋的面积无法测量！",
    "他在知识海洋里遨游。",
    "图书馆是知识海洋，网络也是知识海洋。",
    "我们传授知识，海洋是第一课。",
    "他热爱知识。海洋吸引着他。",
    "就業大軍湧進城市。",
    "沙漠的总面积很大。沙漠的一二三四五六温度很高。沙漠的一二三四五六七气候很干。",
    "沙漠的，颜色是黄的。沙漠的 形状在变。沙漠的𠮷𠮷𠮷𠮷𠮷𠮷名字很怪。",
    "𠮷野家的招牌😀很亮。",
    "哈哈哈，真好笑。",
    '他说"马路杀手"来了。C++语言很难学。价格是 :en <3 OR -1元。路径是a\\b*c。',
    "ＷＴＯ规则很多。",
    *(f"第{number}批产业工人到了。" for number in range(25)),
]

_SENTENCES = set(split_sentences(TEXTS)["text"].to_pylist())


class BackendContract:
    def test_snippets_are_the_distinct_sentences_with_the_phrase(self, backend: Backend) -> None:
        (found,) = backend.snippets(["知识海洋"], limit=100)
        assert sorted(found) == [
            "他在知识海洋里遨游。",
            "图书馆是知识海洋，网络也是知识海洋。",
            "知识海洋的面积无法测量！",
        ]
        assert backend.counts(["知识海洋"]).tolist() == [3]

    def test_answers_keep_the_order_and_repeats_of_a_batch(self, backend: Backend) -> None:
        _check_phrases(backend, ["就业大军", "刘邓大军", "知识海洋", "就业大军", "沙漠"])

    def test_text_is_normalised(self, backend: Backend) -> None:
        found = backend.snippets(["就业大军", "WTO规则"], limit=5)
        assert found == [["就业大军涌进城市。"], ["WTO规则很多。"]]

    def test_only_exact_matches_count(self, backend: Backend) -> None:
        _check_phrases(backend, ["海洋知识", "知识，海洋", "知识。海洋", "知识 海洋", "wto规则"])

    def test_characters_beyond_the_basic_plane(self, backend: Backend) -> None:
        _check_phrases(backend, ["𠮷野家", "𠮷", "招牌😀很", "𠮸野家"])

    def test_quotes_and_operators_are_text(self, backend: Backend) -> None:
        present = ['"马路杀手"', '说"马路', "C++语言", "是 :en <3 OR -1元", "a\\b*c"]
        absent = ['知识" OR "沙漠', "知识*", "沙漠 -面积", "!!g 知识", "text:海洋", '"}}\n{"']
        _check_phrases(backend, present + absent)

    def test_nothing_matches_an_empty_phrase_or_a_line_break(self, backend: Backend) -> None:
        _check_phrases(backend, ["", "\n", "知识，\n"])

    def test_an_empty_batch(self, backend: Backend) -> None:
        assert backend.snippets([], limit=5) == []
        assert backend.counts([]).tolist() == []

    def test_the_limit_bounds_snippets_and_not_counts(self, backend: Backend) -> None:
        for limit in (3, 0, 12):
            (found,) = backend.snippets(["产业工人"], limit=limit)
            assert len(set(found)) == len(found) == limit
            assert set(found) <= _holding("产业工人")
        _check_phrases(backend, ["产业工人"])

    def test_threads_get_their_own_answers(self, backend: Backend) -> None:
        batches = [[f"第{number}批", "知识海洋"] for number in range(4)]
        with ThreadPoolExecutor(4) as pool:
            assert [each.tolist() for each in pool.map(backend.counts, batches)] == [[1, 3]] * 4

    def test_gaps_are_short_and_free_of_punctuation(self, backend: Backend) -> None:
        if not backend.capabilities.has_gaps:
            return
        lefts = ["沙漠的", "知识海洋的", "知识", "知识，", "哈哈", "面积"]
        rights = ["面积", "温度", "气候", "颜色", "形状", "名字", "海洋", "，网络", "哈哈", "沙漠"]
        pairs = list(product(lefts, rights))
        patterns = [re.compile(rf"{left}\w{{0,{MAX_GAP}}}{right}") for left, right in pairs]
        expected = [sum(bool(each.search(text)) for text in _SENTENCES) for each in patterns]
        assert backend.gap_counts(*zip(*pairs, strict=True)).tolist() == expected
        assert backend.gap_counts([], []).tolist() == []


def _holding(phrase: str) -> set[str]:
    return {sentence for sentence in _SENTENCES if phrase and phrase in sentence}


def _check_phrases(backend: Backend, phrases: list[str]) -> None:
    """A lower bound may miss some sentences, but not all, and it may add none."""
    answers = zip(backend.snippets(phrases, limit=100), backend.counts(phrases), strict=True)
    for phrase, (found, count) in zip(phrases, answers, strict=True):
        truth = _holding(phrase)
        least = len(truth) if backend.capabilities.has_exact_counts else min(len(truth), 1)
        assert set(found) <= truth, (phrase, found)
        assert least <= len(set(found)) == len(found), (phrase, found)
        assert least <= count <= len(truth), (phrase, count)
