"""Snippets, contexts, clusters and attributes, against known answers and plain versions."""

import random

import numpy as np
import pyarrow as pa
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from mingci.lexicon import load_lexicon
from mingci.metaphor.asked import prepare_asked
from mingci.metaphor.candidates import merge, mine
from mingci.metaphor.evidence import Recipe
from mingci.metaphor.features import attribute_share, learn_attribute_threshold
from mingci.metaphor.phrases import list_phrases
from mingci.search.choice import Combined
from mingci.search.local import LocalBackend

MODIFIERS = "知识 文化 信息 数据 音乐 艺术 感情 网络 市场 历史 科学 生命 非洲 亚洲".split()  # noqa: SIM905
TOPICS = "骆驼 沙丘 绿洲 书店 学校 老师 电脑 软件 银行 股票 医院 医生 火车 飞机 足球 比赛".split()  # noqa: SIM905
DESERTS = [
    "沙漠的面积很大。沙漠的面积在扩大。沙漠的温度很高。白天沙漠的温度上升。",
    "非洲沙漠的面积很大。非洲沙漠的平均温度很高。非洲沙漠的总面积未知。",
    "人们说这里是文化沙漠，没有书店。",
]


def gather(texts, guests=(), *, wrap=lambda backend: backend, **recipe):
    backend = LocalBackend.from_texts(texts)
    asked = prepare_asked(pa.table({"phrase": pa.array(guests, pa.string())}))
    phrases = list_phrases(merge([mine(backend.shards[0], ["沙漠"])]), asked)
    return Recipe(**recipe).gather(phrases, wrap(backend))


def generated(seed):
    choose = random.Random(seed)
    return [f"{m}沙漠，{'，'.join(choose.sample(TOPICS, 3))}。" for m in MODIFIERS]


def terms(evidence, phrase, role):
    row = evidence.table["phrase"].to_pylist().index(phrase)
    counts = evidence.contexts.matrices[role][[row]]
    return {evidence.contexts.terms[t]: n for t, n in zip(counts.indices, counts.data, strict=True)}


def test_a_context_is_the_content_words_around_the_phrase():
    evidence = gather(DESERTS * 2).evidence
    assert terms(evidence, "文化沙漠", "word") == {"人们": 1, "书店": 1}
    assert terms(evidence, "文化沙漠", "left") == {"是": 1}
    assert terms(evidence, "非洲沙漠", "right") == {"的": 3}


def test_a_given_sentence_replaces_the_corpus_only_where_it_holds_the_phrase():
    evidence = gather(DESERTS).evidence
    sentences = pa.chunked_array([["骆驼走过文化沙漠"] * len(evidence)])
    assert terms(evidence.in_sentences(sentences), "文化沙漠", "word") == {"骆驼": 1, "走过": 1}
    assert terms(evidence.in_sentences(sentences), "非洲沙漠", "right") == {"的": 3}


def test_attributes_are_mined_and_asked_with_and_without_a_gap():
    gathered = gather(DESERTS)
    table = gathered.evidence.table
    row = table["phrase"].to_pylist().index("非洲沙漠")
    hits = [
        tuple(each.values())[1:]
        for each in gathered.attribute_hits.to_pylist()
        if each["phrase_id"] == row
    ]
    assert hits == [("面积", 1, 2), ("温度", 0, 1)]
    assert [attribute_share(table, threshold)[row] for threshold in (0, 1, 2)] == [1, 0.5, 0]


def test_a_source_word_without_attributes_has_a_share_of_minus_one():
    table = gather(DESERTS, attributes={"沙漠": []}).evidence.table
    assert set(attribute_share(table, 0)) == {-1}


def test_the_attribute_threshold_follows_the_backends_scale():
    table = pa.table({"attribute_hits": [[40]] * 50 + [[900]] * 50, "attribute_count": [1] * 100})
    assert learn_attribute_threshold(table, np.repeat([1.0, 0.0], 50)) == 40


@pytest.mark.parametrize("seed", range(5))
def test_clusters_equal_scipys_single_link(seed):
    evidence = gather(generated(seed), cluster_threshold=0.5).evidence
    counts = evidence.contexts.matrices["word"].toarray()
    weights = np.where(counts, 1 + np.log(np.maximum(counts, 1)), 0)
    weights *= load_lexicon().idf(evidence.contexts.terms)
    expected = fcluster(linkage(weights, "single", "cosine"), 0.5, "distance")
    assert 1 < len(set(expected)) < len(expected)
    assert adjusted_rand_score(expected, evidence.table["cluster"].to_pylist()) == 1
    assert evidence.table["cluster_size"].to_pylist() == np.bincount(expected)[expected].tolist()


def test_ten_phrases_are_too_few_to_cluster():
    assert gather(generated(0)[:10]).evidence.table["cluster_size"].null_count == 11


def test_a_guest_changes_no_members_features():
    texts = [*generated(0), "很沙漠，骆驼，沙丘，绿洲，书店，学校。"]
    alone = gather(texts).evidence.table.drop_columns("cluster")
    joined = gather(texts, ["很沙漠"]).evidence.table.drop_columns("cluster")
    assert len(joined) == len(alone) + 1
    assert joined.filter(joined["is_member"]) == alone


def test_snippets_as_text_give_the_same_evidence_as_references():
    texts = DESERTS + generated(1)
    local = gather(texts).evidence
    remote = gather(texts, wrap=lambda backend: Combined([backend, backend])).evidence
    assert remote.table == local.table
    assert remote.contexts.terms == local.contexts.terms
    for role, matrix in local.contexts.matrices.items():
        assert (remote.contexts.matrices[role] != matrix).nnz == 0
