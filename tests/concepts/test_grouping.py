"""The library's stages end to end, without Prefect."""

import numpy as np
import pyarrow as pa
import pytest

from mingci.concepts.counts import choose_nouns, count_pairs
from mingci.concepts.dictionary import cedict, load_dictionary
from mingci.concepts.evaluation import confuse, score
from mingci.concepts.grouping import build_tree, group_nouns
from mingci.concepts.pairs import find_pairs, gather_pairs
from mingci.concepts.profiles import profile
from mingci.concepts.vectors import as_matrix, noun_vectors
from mingci.concepts.weights import weigh
from mingci.corpus.text import TaggedText
from mingci.errors import MingciError
from mingci.report.concepts import concepts_page
from mingci.search.local import LocalBackend
from mingci.search.shard import Shard

GROUPS = [{"狗", "猫", "老虎"}, {"汽车", "卡车", "轿车"}, {"衬衫", "外套", "毛衣"}]
NOUNS = [noun for group in GROUPS for noun in sorted(group)]


def corpus_of(*shards):
    corpus = LocalBackend([Shard.build(TaggedText.from_texts(texts)) for texts in shards])
    tables = [find_pairs(shard.text, cedict()) for shard in corpus.shards]
    return corpus, gather_pairs(tables, corpus.shards)


def cluster(shards, nouns, method, clusters=3):
    corpus, pairs = corpus_of(*shards)
    counts = count_pairs(pairs, load_dictionary(method))
    weights = weigh(counts, nouns, method=method)
    vectors = as_matrix(noun_vectors(weights, nouns, corpus, method=method))
    chosen = choose_nouns(counts, nouns)
    return group_nouns(chosen, vectors, clusters=clusters, method=method, seed=0), vectors, weights


def groups_of(concepts):
    groups = concepts.group_by("cluster").aggregate([("noun", "list")]).to_pydict()
    return dict(zip(groups["cluster"], map(set, groups["noun_list"]), strict=True))


def page_of(concepts, vectors, weights, classes):
    confusion = confuse(concepts["cluster"].to_pylist(), classes)
    tables = {"concepts": concepts, "tree": build_tree(concepts, vectors, weights)}
    tables |= {"weights": weights, "confusion": confusion, "scores": score(confusion)}
    return concepts_page(**tables, method="full")


def test_the_paper_method_leaves_a_noun_without_evidence_unassigned(sentences):
    groups = groups_of(cluster([sentences], [*NOUNS, "洒水车"], "paper")[0])
    assert groups.pop(None) == {"洒水车"}
    assert all(group in groups.values() for group in GROUPS)


def test_the_full_method_places_it(sentences):
    concepts = cluster([sentences], [*NOUNS, "扫雪车", "qzx"], "full")[0]
    groups = groups_of(concepts)
    assert groups.pop(None) == {"qzx"}
    assert groups[0] == GROUPS[1] | {"扫雪车"}
    assert GROUPS[0] in groups.values()
    assert concepts["evidence"].to_pylist()[-3:] == ["attested", "inferred", "none"]


def test_vectors_do_not_depend_on_the_shards(sentences):
    whole = cluster([sentences], NOUNS, "full")[1]
    assert np.array_equal(whole, cluster([sentences[4:], [], sentences[:4]], NOUNS, "full")[1])


def test_more_clusters_than_placed_nouns(sentences):
    with pytest.raises(MingciError, match="Only 2 of the 3 nouns"):
        cluster([sentences], ["狗", "汽车", "qzx"], "paper")


def test_the_tree_names_every_node(sentences):
    tree = build_tree(*cluster([sentences], NOUNS, "full"))
    assert tree["size"].to_pylist() == [3, 3, 3, 6, 9]
    assert tree["parent"].to_pylist()[3:] == [4, None]
    assert tree["height"].to_pylist() == sorted(tree["height"].to_pylist())
    named = {row["measure_words"][0]: set(row["typical_nouns"]) for row in tree[:3].to_pylist()}
    assert named == dict(zip("只辆件", GROUPS, strict=True))


def test_the_report_keeps_text_as_text(sentences):
    nouns = [*NOUNS, "<script>车", "qzx"]
    page = page_of(*cluster([sentences], nouns, "full"), ["<i>类"] * len(nouns))
    assert "<script>" not in page and "<i>" not in page and "http" not in page
    assert "&lt;script&gt;车" in page and "&lt;i&gt;类" in page and "qzx" in page
    assert page.count("<path") == 2


@pytest.mark.parametrize("nouns", [["狗"], ["狗", "貓", "猫"], ["你好"]])
def test_the_smallest_inputs(nouns):
    page = page_of(*cluster([["你好。", "狗"]], nouns, "full", None), [""] * len(nouns))
    assert all(noun in page for noun in nouns)
    assert 'id="confusion"' not in page


def test_a_profile_goes_both_ways(sentences):
    corpus, pairs = corpus_of(sentences[:2], sentences[2:])

    def rows(word, examples=1):
        return profile(word, pairs, corpus, cedict(), limit=9, examples=examples).to_pylist()

    first, second = rows("狗")
    assert (first["measure_word"], first["count"], second["measure_word"]) == ("只", 2, "条")
    assert first["log_dice"] == pytest.approx(14 + np.log2(2 * 2 / (3 + 4)))
    assert first["similar_nouns"] == "猫 老虎"
    assert {row["example"] for row in rows("狗", 5)} == set(sentences[:3])
    by_noun = pa.Table.from_pylist(rows("件"))[:4].to_pydict()
    assert set(by_noun["noun"][:3]) == GROUPS[2] and by_noun["count"] == [1, 1, 1, 0]
    assert "這是一件毛衣。" in by_noun["example"]
    assert rows("qzx") == []
