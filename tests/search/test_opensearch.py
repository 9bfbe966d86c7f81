"""Against a real server, and against scripted replies that a real one seldom gives."""

import json
import os
import random
import uuid
from itertools import product

import pytest
import requests

from mingci.errors import MingciError
from mingci.search.contract import TEXTS, BackendContract
from mingci.search.local import LocalBackend
from mingci.search.opensearch import index_sentences
from mingci.search.registry import Connection

ALPHABET = "哈海的𠮷😀， "


@pytest.fixture(scope="module")
def url():
    if not (url := os.environ.get("MINGCI_TEST_OPENSEARCH_URL")):
        pytest.skip("no OpenSearch: export MINGCI_TEST_OPENSEARCH_URL=$(.ci/opensearch start)")
    return url


@pytest.fixture(scope="module")
def new_name(url):
    prefix = f"test-{uuid.uuid4().hex}"
    yield lambda: f"{prefix}-{uuid.uuid4().hex[:8]}"
    for index in indexes(url, prefix):
        requests.delete(f"{url}/{index}")


@pytest.fixture(scope="module")
def contract_index(url, new_name):
    connection = Connection("opensearch", url, new_name())
    index_sentences(connection, LocalBackend.from_texts(TEXTS).distinct_sentences())
    return connection.index


@pytest.fixture(scope="module")
def local():
    """So few characters that overlaps, repeats and marks meet in every way."""
    choose = random.Random(0).choices
    return LocalBackend.from_texts(
        ["".join(choose("哈海" + ALPHABET, k=1 + number % 16)) for number in range(3000)]
    )


def indexes(url, prefix):
    return list(requests.get(f"{url}/{prefix}*/_mapping").json())


def assert_agrees(backend, local, *, longest):
    phrases = ["".join(each) for n in range(longest) for each in product(ALPHABET, repeat=n + 1)]
    lefts, rights = zip(*product(phrases[:35], repeat=2), strict=True)
    assert backend.snippets(phrases, limit=20) == local.snippets(phrases, limit=20)
    assert backend.counts(phrases).tolist() == local.counts(phrases).tolist()
    assert backend.gap_counts(lefts, rights).tolist() == local.gap_counts(lefts, rights).tolist()


class TestServer(BackendContract):
    @pytest.fixture
    def backend(self, url, contract_index, connect):
        return connect("opensearch", url, index=contract_index)


def test_agrees_exactly_with_the_local_backend(url, new_name, local, connect):
    name, sentences = new_name(), list(local.distinct_sentences())
    total = index_sentences(Connection("opensearch", url, name), iter(sentences), shards=2)
    assert total == len(sentences) > 2000
    assert_agrees(connect("opensearch", url, index=name), local, longest=3)


def test_counts_go_past_the_servers_default_of_ten_thousand(url, new_name, connect):
    name = new_name()
    index_sentences(Connection("opensearch", url, name), (f"海{n}" for n in range(10_001)))
    assert connect("opensearch", url, index=name).counts(["海"]).tolist() == [10_001]


def test_faults_on_a_third_of_requests_change_nothing(
    url, new_name, local, serve, faults, backoff, connect
):
    def forward(request):
        headers = {"Content-Type": request.headers.get("Content-Type")}
        reply = requests.request(
            request.method, url + request.target, data=request.body, headers=headers
        )
        return reply.status_code, reply.content

    name, proxy = new_name(), serve(faults(forward, stall=2.1))
    connection = Connection("opensearch", proxy.url, name, timeout=2)
    for sentences in (["旧的。"], local.distinct_sentences()):
        index_sentences(connection, sentences, backoff=backoff)
    assert len(indexes(url, name)) == 1
    assert_agrees(connect("opensearch", proxy.url, index=name, timeout=2), local, longest=2)
    assert set(proxy.answer.seen) == set(faults.KINDS)


def test_every_step_of_indexing_survives_a_lost_reply(url, new_name, serve, backoff, connect):
    def lose_first_reply(request):
        reply = requests.request(
            request.method, url + request.target, data=request.body, headers=request.headers
        )
        return (502, b"") if len(proxy.requests) % 2 else (reply.status_code, reply.content)

    name, proxy = new_name(), serve(lose_first_reply)
    for sentence in ("旧的海洋。", "新的海洋。"):
        index_sentences(Connection("opensearch", proxy.url, name), [sentence], backoff=backoff)
    assert connect("opensearch", url, index=name).snippets(["海洋"], limit=5) == [["新的海洋。"]]
    assert len(indexes(url, name)) == 1


def test_a_rebuilt_index_has_a_new_revision_and_no_cached_answers(url, new_name, connect):
    connection = Connection("opensearch", url, new_name())
    index_sentences(connection, ["知识海洋很大。"])
    backend = connect("opensearch", url, index=connection.index)
    revision = backend.revision()
    assert backend.counts(["海洋"]).tolist() == [1]
    assert backend.revision() == revision
    index_sentences(connection, ["知识海洋很大。", "海洋很深。"])
    assert backend.counts(["海洋"]).tolist() == [2]
    assert backend.revision() != revision
    assert len(indexes(url, connection.index)) == 1


def test_a_failed_build_leaves_the_old_index_alone(url, contract_index, connect):
    def broken():
        yield from (f"海{n}" for n in range(2001))
        raise MingciError("unreadable")

    before = indexes(url, contract_index)
    for sentences, message in ((broken(), "unreadable"), ([], "no sentences")):
        with pytest.raises(MingciError, match=message):
            index_sentences(Connection("opensearch", url, contract_index), sentences)
    assert indexes(url, contract_index) == before
    assert connect("opensearch", url, index=contract_index).counts(["知识海洋"]).tolist() == [3]


def test_other_peoples_indexes_are_neither_searched_nor_deleted(url, new_name, connect):
    name, alias = new_name(), new_name()
    theirs = f"{name}-{uuid.uuid4().hex}"
    requests.put(f"{url}/{theirs}", json={"aliases": {alias: {}}}).raise_for_status()
    for taken in (theirs, alias):
        with pytest.raises(MingciError, match="did not build"):
            index_sentences(Connection("opensearch", url, taken), ["海洋。"])
        with pytest.raises(MingciError, match="did not build"):
            connect("opensearch", url, index=taken).counts(["海洋"])
    index_sentences(Connection("opensearch", url, name), ["海洋。"])
    assert list(requests.get(f"{url}/{alias}").json()) == [theirs]


def test_a_missing_index_is_not_zero_hits(url, new_name, connect):
    with pytest.raises(MingciError, match="mingci index"):
        connect("opensearch", url, index=new_name()).counts(["海洋"])


def test_the_longest_queries(url, contract_index, connect):
    backend = connect("opensearch", url, index=contract_index)
    assert backend.counts(["哈" * 5000]).tolist() == [0]
    assert backend.gap_counts(["哈" * 300], ["哈" * 300]).tolist() == [0]
    with pytest.raises(MingciError, match="too long"):
        backend.gap_counts(["哈" * 300], ["哈" * 301])


def hits(count, **changes):
    return {"status": 200, "_shards": {"failed": 0}, "hits": {"total": {"value": count}}, **changes}


def scripted(*replies):
    mapping = {"mingci-1": {"mappings": {"_meta": {"mingci": {"alias": "mingci", "format": 1}}}}}
    queue = iter(replies)
    return lambda request: (200, mapping if request.method == "GET" else {"responses": next(queue)})


@pytest.mark.parametrize(
    "failure",
    [
        {"status": 429, "error": {"reason": "rejected execution"}},
        hits(0, timed_out=True),
        hits(0, _shards={"failed": 1}),
        {"status": 200},
    ],
)
def test_only_the_failed_searches_of_a_batch_are_repeated(serve, connect, failure):
    server = serve(scripted([hits(1)], [hits(3), failure], [hits(7)]))
    assert connect("opensearch", server.url).counts(["海洋", "沙漠"]).tolist() == [3, 7]
    _, search = map(json.loads, server.requests[-1].body.splitlines())
    assert search["query"] == {"match_phrase": {"padded": "沙漠"}}


def test_a_refused_search_names_its_root_cause(serve, connect):
    error = {"reason": "all shards failed", "root_cause": [{"reason": "index closed"}]}
    server = serve(scripted([{"status": 400, "error": error}]))
    with pytest.raises(MingciError, match=r"400.*index closed"):
        connect("opensearch", server.url).counts(["海洋"])


def test_a_key_is_sent_as_elasticsearch_wants_it(serve, connect):
    server = serve(scripted())
    connect("opensearch", server.url, secret="c2VjcmV0").revision()
    assert server.requests[0].headers["Authorization"] == "ApiKey c2VjcmV0"
