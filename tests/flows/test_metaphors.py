"""The metaphor flows, through the public functions."""

import os
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pandas as pd
import pytest

import mingci

MODIFIERS = "知识 文化 信息 数据 音乐 艺术 感情 网络 市场 历史 非洲 亚洲 北方 南方"
TEXT = "".join(
    f"他说起{modifier}{head}，{topic}都来了。{modifier}{head}的面积很大。"
    for head in ("沙漠", "海洋", "森林")
    for modifier, topic in zip(MODIFIERS.split(), ["骆驼", "学生"] * 7, strict=True)
)


@pytest.fixture
def options(tmp_path, prefect_server):
    (corpus := tmp_path / "corpus").mkdir()
    (corpus / "a.txt").write_text(TEXT, "utf-8")
    rows = [
        (modifier + head, "metaphor" if place < 10 else "literal")
        for head in ("沙漠", "海洋")
        for place, modifier in enumerate(MODIFIERS.split())
    ]
    pd.DataFrame(rows, columns=["phrase", "label"]).to_csv(tmp_path / "labels.csv", index=False)
    paths = {"labels": tmp_path / "labels.csv", "workspace": tmp_path / "workspace"}
    return {"corpus": corpus, "workers": 1, **paths}


def verdicts(workspace):
    return mingci.sql("from verdicts order by phrase", workspace=workspace).set_index("phrase")


@pytest.mark.parametrize("method", ["paper", "full"])
def test_a_source_word_mined_on_demand_gets_the_verdicts_of_a_run(options, method, tmp_path):
    workspace, phrases = options["workspace"], [f"{each}森林" for each in MODIFIERS.split()]
    mingci.run(**options, method=method)
    assert not set(phrases) & set(verdicts(workspace).index)
    on_demand = mingci.classify(phrases, workspace=workspace).set_index("phrase")
    alone = mingci.classify(phrases[3], workspace=workspace).set_index("phrase")
    pd.testing.assert_frame_equal(alone, on_demand[3:4], atol=0.0011)

    (tmp_path / "sources.txt").write_text("森林\n", "utf-8")
    mingci.run(**options, method=method, sources=tmp_path / "sources.txt")
    mined = verdicts(workspace).loc[phrases, on_demand.columns]
    pd.testing.assert_frame_equal(mined, on_demand, atol=0.0011)


def test_a_reused_model_judges_only_what_has_new_evidence(options):
    workspace = options["workspace"]
    mingci.run(**options, reuse_model=True)
    before, model = verdicts(workspace), mingci.sql("from model", workspace=workspace)

    (options["corpus"] / "b.txt").write_text("这里是爱情沙漠。持枪穿过知识海洋。", "utf-8")
    options["labels"].write_text("phrase,label\n非洲沙漠,1\n文化沙漠,0\n亚洲海洋,1\n", "utf-8")
    record = mingci.run(**options, reuse_model=True)
    after = verdicts(workspace)
    assert record.stages["tokens"].computed_shards == 1
    assert mingci.sql("from model", workspace=workspace).equals(model)
    assert set(after.index) - set(before.index) == {"爱情沙漠"}
    assert after.loc["知识海洋", "hits"] == 3
    pd.testing.assert_frame_equal(after.drop(["爱情沙漠", "知识海洋"]), before.drop("知识海洋"))

    mingci.run(**options, reuse_model=True, method="paper")
    assert mingci.sql("from model", workspace=workspace)["method"].tolist() == ["paper"]


def test_listed_phrases_get_verdicts_with_or_without_hits(options, tmp_path):
    (tmp_path / "phrases.txt").write_text("知識森林\n就业大军\n", "utf-8")
    mingci.run(**options, phrases=tmp_path / "phrases.txt")
    assert verdicts(options["workspace"])["hits"].to_dict() == {"就业大军": 0, "知識森林": 2}


def test_search_shows_lines_and_counts_places(options):
    workspace = options["workspace"]
    mingci.index(corpus=options["corpus"], workspace=workspace)
    assert mingci.count("沙漠", workspace=workspace) == TEXT.count("沙漠")
    [line] = mingci.concordance("知識沙漠*面积", workspace=workspace).to_dict("records")
    assert (line["match"], line["right"]) == ("知识沙漠的面积", "很大。")
    assert line["source"] == "corpus/a.txt"


def test_evaluate_gives_every_experiment_and_a_page(options):
    mingci.evaluate(**options, folds=2)
    metrics = mingci.sql("from metrics", workspace=options["workspace"])
    assert set(metrics["classifier"]) == {"full", "svm", "naive_bayes", "maximum_entropy", "crf"}
    assert "Worst errors" in (options["workspace"] / "evaluation.html").read_text("utf-8")


@pytest.mark.skipif(
    "MINGCI_TEST_OPENSEARCH_URL" not in os.environ, reason="no OpenSearch: see docs/backends.md"
)
def test_a_run_on_opensearch_gives_the_local_verdicts(options):
    workspace, url = options["workspace"], os.environ["MINGCI_TEST_OPENSEARCH_URL"]
    remote = {"backend": "opensearch", "backend_url": url, "backend_index": uuid.uuid4().hex}
    mingci.run(**options)
    local, unmined = verdicts(workspace), mingci.classify("知识森林", workspace=workspace)
    mingci.index(**options, **remote)
    assert mingci.count("沙漠的*很大", workspace=workspace, **remote) == 14
    for more in ({}, {"with_local": True}):
        mingci.run(**options, **remote, **more)
        pd.testing.assert_frame_equal(verdicts(workspace), local)
        pd.testing.assert_frame_equal(mingci.classify("知识森林", workspace=workspace), unmined)
    mingci.run(**options, **remote, candidates="backend")
    assert list(verdicts(workspace).index) == list(local.index)


def test_a_secret_block_reaches_the_backend_and_no_record(options):
    from prefect.blocks.system import Secret

    keys = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            keys.append(self.headers["Authorization"])
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"results": [], "unresponsive_engines": []}')

        def log_message(self, *_):
            pass

    Secret(value="hunter2").save("search-key", overwrite=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        remote = {"backend": "searxng", "backend_url": url, "requests_per_second": 1000}
        mingci.run(**options, **remote, backend_secret_block="search-key", method="paper")
        server.shutdown()
    assert set(keys) == {"Bearer hunter2"}
    files = (path for path in options["workspace"].rglob("*") if path.is_file())
    assert not any(b"hunter2" in path.read_bytes() for path in files)
