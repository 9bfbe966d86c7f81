import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mingci.corpus.characters import normalise
from mingci.corpus.sentences import MAX_SENTENCE, original_offsets, split_sentences
from mingci.corpus.text import TaggedText

PROSE = "图书馆是知识海洋，学生每天在这里读书。毕业生加入了就业大军，竞争十分激烈。" * 3


def texts(*documents):
    return split_sentences(list(documents))["text"].to_pylist()


def test_stops_closing_quotes_and_lines_end_sentences():
    assert texts("他说：“好！”然后走了。增长3.5%.真的？！\r\n　　标题\n\n正文.下一句") == [
        *("他说：“好！”", "然后走了。", "增长3.5%.真的？！", "标题", "正文.", "下一句"),
    ]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("width", [12, 20, 27, 40])
def test_hard_wrapped_lines_are_joined(width, newline):
    assert texts(newline.join(textwrap.wrap(PROSE, width))) == texts(PROSE)


def test_titles_and_lists_are_not_joined():
    headlines = [
        "青少年应该多学习科学知识",
        "海洋是人类共同的蓝色家园！",
        "我市今年新建十所中小学校",
    ]
    assert texts("\n".join(headlines)) == headlines
    assert texts("论知识\n海洋" + PROSE[:37])[0] == "论知识"


def test_a_long_sentence_is_cut_at_punctuation_if_it_has_any():
    assert all(each.endswith("，") for each in texts("知识的海洋很大，" * 400))
    assert [len(each) for each in texts("海" * 2500)] == [MAX_SENTENCE, MAX_SENTENCE, 500]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.text("知識海洋Ａ。，”！. \n\r\u200b😀𠀀", max_size=60), max_size=4))
def test_sentences_point_into_the_original_and_lose_nothing(documents):
    rows = split_sentences(documents).to_pylist()
    for row in rows:
        written = documents[row["document"]][row["start"] : row["end"]]
        assert written == (row["original"] or row["text"])
        assert normalise(["".join(written[at] for at in original_offsets(written))]) == [
            row["text"]
        ]
    visible = "".join("".join(normalise(documents)).replace("\u200b", "").split())
    assert "".join(row["text"] for row in rows).replace(" ", "") == visible
    text = TaggedText.from_texts(documents)
    assert text.token_starts[-1] == len(text.codes)
