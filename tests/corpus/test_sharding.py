import pyarrow as pa

from mingci.corpus import sharding
from mingci.corpus.documents import DOCUMENTS
from mingci.corpus.sharding import cut_shards, pack_files

ARTICLES = {f"article-{number}": 5000 for number in range(10_000)}


def test_many_small_files_make_a_few_packs():
    packs = pack_files(ARTICLES)
    assert len(packs) == 4
    assert [file for pack in packs for file in pack] == list(ARTICLES)


def test_new_files_disturb_no_pack_and_a_removed_one_only_its_own():
    packs = pack_files(ARTICLES)
    assert pack_files({"new": 1, **ARTICLES}, packs) == [*packs, ["new"]]
    fewer = {name: size for name, size in ARTICLES.items() if name != "article-0"}
    assert pack_files(fewer, packs) == [*packs[1:], packs[0][1:]]


def test_nightly_additions_do_not_pile_up_as_packs():
    sizes, packs = {}, []
    for night in range(100):
        sizes[f"night-{night}"] = 1000
        packs = pack_files(sizes, packs)
    assert len(packs) <= 8
    assert sorted(file for pack in packs for file in pack) == sorted(sizes)


def test_a_long_document_is_cut_between_sentences(monkeypatch):
    monkeypatch.setattr(sharding, "SHARD_CHARACTERS", 50_000)
    monkeypatch.setattr(sharding, "_PIECE_CHARACTERS", 20_000)
    long = "知识的海洋很大。" * 20_001
    batch = pa.Table.from_pylist([{"text": "前"}, {"text": long}, {"text": "后"}], DOCUMENTS)
    shards = list(cut_shards([batch]))
    first, *pieces, last = pa.concat_tables(shards).to_pylist()
    assert len(shards) == 3
    assert (first["text"], last["text"]) == ("前", "后")
    assert "".join(piece["text"] for piece in pieces) == long
    assert all(piece["offset"] % 8 == 0 for piece in pieces)
