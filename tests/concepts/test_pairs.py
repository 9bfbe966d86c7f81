from collections import Counter

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mingci.concepts.dictionary import cedict, load_dictionary, packaged_dictionary
from mingci.concepts.pairs import find_pairs, gather_pairs
from mingci.corpus.files import find_files
from mingci.corpus.readers import read_documents
from mingci.corpus.sentences import split_sentences
from mingci.corpus.text import TaggedText
from mingci.corpus.tokens import tokenise
from mingci.search.local import LocalBackend


def pairs_in(text):
    rows = find_pairs(text, packaged_dictionary()).to_pylist()
    return [f"{row['measure_word']} {row['noun']}" for row in rows]


@pytest.mark.parametrize(
    ("sentence", "pair"),
    [
        ("门口停着三辆红色的汽车。", "辆 汽车"),
        ("港里有３艘军舰。", "艘 军舰"),
        ("来了200多名学生。", "名 学生"),
        ("收到叁张发票。", "张 发票"),
        ("那匹马跑了。", "匹 马"),
        ("每位老师都到了。", "位 老师"),
        ("买了几件衬衫。", "件 衬衫"),
        ("山间有一条条小河。", "条 小河"),
        ("他写了一封信。", "封 信"),
        ("我喜欢这本书。", "本 书"),
        ("地上有一大堆垃圾。", "堆 垃圾"),
        ("他是一位来自北京的医生。", "位 医生"),
        ("他是一位经验丰富的教师。", "位 教师"),
        ("这是一家汽车公司。", "家 公司"),
        ("她穿着一件丝绸的衣服。", "件 衣服"),
        ("这是那辆汽车的轮胎。", "辆 汽车"),
        ("天上有一只老鹰。", "只 老鹰"),
        ("墙上挂着一面镜子。", "面 镜子"),
        ("昨天开了一次会议。", "次 会议"),
        ("這裡有兩隻貓。", "只 猫"),
    ],
)
def test_finds_the_head(sentence, pair):
    assert pairs_in(TaggedText.from_texts([sentence])) == [pair]


@pytest.mark.parametrize(
    "sentence",
    [
        "他一面看电视，一面吃饭。",
        "一面群众要求，一面领导支持。",
        "天气十分寒冷。",
        "1998年1月5日会议开幕。",
        "我去过三次北京。",
        "他看了一遍课文。",
        "她敲了两下门。",
        "我们一起唱歌。",
        "他是单位的一把手。",
        "这只是问题。",
        "我买了三个。苹果很甜。",
        "",
    ],
)
def test_makes_no_false_pair(sentence):
    assert pairs_in(TaggedText.from_texts([sentence])) == []


def test_tagged_text_may_have_any_measure_word(tmp_path):
    path = tmp_path / "tagged.txt"
    path.write_text("三/m 艘/q 大/a 船/n 和/c 一/m 泓/q 清泉/n ，/w 五/m 年/q 时间/n 。/w", "utf-8")
    documents = pa.concat_tables(read_documents(find_files([path])[0], Counter()))
    sentences = split_sentences(documents["text"].to_pylist())
    text = TaggedText.from_tables(sentences, tokenise(sentences, documents))
    assert pairs_in(text) == ["艘 船", "泓 清泉"]


def test_a_repeated_sentence_counts_once():
    [shard] = LocalBackend.from_texts(["有三辆红色的汽车。", "有一条鱼。", "有一条鱼。"]).shards
    pairs = gather_pairs([find_pairs(shard.text, cedict())], [shard])
    assert pairs["phrase"].to_pylist() == ["三辆红色的汽车", "一条鱼"]
    assert pairs["sentence"].to_pylist() == [0, 1]


def test_dictionaries():
    assert cedict()["桌布"] == {"条", "块", "张"}
    assert load_dictionary("paper", [("桌布", "幅"), ("貔貅", "隻")])["貔貅"] == {"只"}
    assert load_dictionary("paper", [("桌布", "幅")])["桌布"] == {"条", "块", "张", "幅"}


PIECES = st.sampled_from([*"一三这个条本面大的，“5", "汽车", "书", "红色", "来自", "北京", "研究"])


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.lists(PIECES, max_size=10).map("".join), min_size=1, max_size=5))
def test_a_sentence_gives_the_same_pairs_alone(sentences):
    def rows(texts):
        found = find_pairs(TaggedText.from_texts(texts), cedict())
        return found.drop_columns("sentence").to_pylist()

    together = rows(sentences)
    assert together == [row for sentence in sentences for row in rows([sentence])]
    for row in together:
        assert row["phrase"].endswith(row["noun"])
        assert row["measure_word"] in row["phrase"].removesuffix(row["noun"])
