import json
import os
import shutil

import httpx
import pytest

import mingci
from mingci.flows import NO_TELEMETRY
from mingci.flows.server import own_server


@pytest.fixture(scope="session", autouse=True)
def prefect_home(tmp_path_factory):
    """Keeps the tests off the developer's own Prefect profile and server."""
    home = tmp_path_factory.mktemp("prefect")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("PREFECT_")]:
            patch.delenv(name)
        for name, value in (NO_TELEMETRY | {"PREFECT_HOME": str(home)}).items():
            patch.setenv(name, value)
        yield home


@pytest.fixture(scope="session")
def prefect_server(prefect_home):
    """The API's address of a real server on loopback, for this process and its children."""
    with own_server(prefect_home, port=0) as url, pytest.MonkeyPatch.context() as patch:
        patch.setenv("PREFECT_API_URL", url)
        httpx.get(f"{url}/health", timeout=300, trust_env=False).raise_for_status()
        from prefect.settings import PREFECT_API_URL, temporary_settings

        with temporary_settings({PREFECT_API_URL: url}):
            yield url


_BRIDGES = "木头 石头 钢铁 公路 城市 山区 水泥 大型 古代 现代 农村 新建"
ARTICLES = {
    "晨报/a.jsonl": [
        {"id": "001", "date": "2024-03-01", "outlet": "晨报", "text": "毕业生加入就业大军。" * 2},
        {"id": "002", "date": "2025年1月8日", "outlet": "晨报", "text": "铁路桥梁昨天通车。"},
    ],
    "=1+1 <script>'\".jsonl": [
        {
            "id": "</script><script>window.ran=1</script>",
            "title": "<img src=x onerror=window.ran=1>",
            "outlet": '=cmd|"</script><script>window.ran=1</script>',
            "text": "😀他們加入就業大軍<script>。它是友谊的桥梁。",
        },
        {
            "text": "".join(
                f"{word}桥梁的结构由工程师测量，施工图纸{number}号。"
                for number, word in enumerate(_BRIDGES.split())
            )
        },
    ],
}


@pytest.fixture(scope="session")
def articles_run(tmp_path_factory, prefect_server):
    """A finished run on ARTICLES. Its workspace is read-only to tests; see `corrigible`."""
    root = tmp_path_factory.mktemp("articles")
    for name, rows in ARTICLES.items():
        path = root / "corpus" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(map(json.dumps, rows)))
    mingci.run(corpus=root / "corpus", workspace=root / "workspace", workers=1)
    return root / "workspace"


@pytest.fixture
def corrigible(articles_run, tmp_path):
    """A copy of that workspace."""
    return shutil.copytree(articles_run, tmp_path / "workspace")
