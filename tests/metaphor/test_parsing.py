import pytest

from mingci.metaphor.parsing import REVERSED, SIMILE, find_source_words, parse


@pytest.mark.parametrize(
    ("phrase", "source_word", "modifier", "link"),
    [
        ("知识海洋", "海洋", "知识", ""),
        ("人生的旅程", "旅程", "人生", "的"),
        ("中国经济发展的瓶颈", "瓶颈", "发展", "的"),
        ("“文化沙漠”", "沙漠", "文化", ""),
        ("【知识海洋】。", "海洋", "知识", ""),
        ("产业链条", "链条", "产业", ""),
        ("朋友圈", "圈", "朋友", ""),
        ("李海洋", "海洋", "李", ""),
        ("花样年华", "花", "年华", SIMILE),
        ("钢铁般的意志", "钢铁", "意志", SIMILE),
    ],
)
def test_the_source_word_is_found_and_the_phrase_taken_apart(phrase, source_word, modifier, link):
    assert find_source_words([phrase]) == [source_word]
    [row] = parse([phrase], [source_word]).to_pylist()
    assert (row["modifier"], row["link"]) == (modifier, link)


def test_a_given_source_word_may_come_first():
    [row] = parse(["黄金时代"], ["黄金"]).to_pylist()
    assert (row["modifier"], row["link"]) == ("时代", REVERSED)


def test_what_is_no_phrase_has_no_modifier():
    parts = parse(
        ["海洋", "刘德华", "", "big data", "长" * 200], ["海洋", "歌手", "", "data", "长"]
    )
    assert parts["modifier"].to_pylist() == [""] * 5
