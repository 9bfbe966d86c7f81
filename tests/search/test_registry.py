import re
import subprocess
import sys
import traceback
from pathlib import Path

import pytest

from mingci.corpus.characters import normalise
from mingci.errors import MingciError
from mingci.search.contract import TEXTS, BackendContract
from mingci.search.registry import Connection, backend_names

MANUAL = Path(__file__).parents[2] / "docs" / "backends.md"


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """The manual's plug-in, and a broken one, as installed packages."""
    example = re.search(r"```python\n(# mingci_archive.py.*?)```", MANUAL.read_text("utf-8"), re.S)
    (tmp_path / "mingci_archive.py").write_text(example[1], "utf-8")
    (record := tmp_path / "mingci_archive-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: mingci-archive\nVersion: 1\n")
    (record / "entry_points.txt").write_text(
        "[mingci.backends]\narchive = mingci_archive:Archive\nbroken = mingci_archive:Gone\n"
    )
    monkeypatch.syspath_prepend(tmp_path)


class TestManualsPlugin(BackendContract):
    @pytest.fixture
    def backend(self, installed, serve, connect):
        def answer(request):
            if request.headers.get("X-Api-Key") != "key":
                return 401, b""
            texts = [text for text in normalise(TEXTS) if request.params["exact"] in text]
            return 200, {"articles": [{"body": text} for text in texts]}

        return connect("archive", serve(answer).url, secret="key")


def test_errors_list_the_choices(installed, connect):
    assert backend_names() == ["archive", "broken", "opensearch", "searxng"]
    for name, url in (("bing", "http://127.0.0.1"), ("searxng", "")):
        with pytest.raises(MingciError, match="archive, broken, opensearch, searxng"):
            connect(name, url)
    with pytest.raises(MingciError, match="broken does not load"):
        connect("broken", "http://127.0.0.1")


@pytest.mark.parametrize(
    "url",
    [
        "http://admin:hunter2@127.0.0.1",
        "http://admin:hunter2/x@127.0.0.1",
        "admin:hunter2@127.0.0.1",
        "http://127.0.0.1/?api_key=hunter2",
        "http://127.0.0.1:hunter2",
        "http://[hunter2",
        "file:///hunter2",
    ],
)
def test_a_url_with_a_secret_is_refused_and_not_repeated(url):
    with pytest.raises(MingciError) as caught:
        Connection("opensearch", url)
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    "options",
    [
        {"index": "*"},
        {"index": "a,b"},
        {"index": "_all"},
        {"timeout": 0},
        {"timeout": float("inf")},
        {"concurrency": 0},
        {"requests_per_second": -1},
        {"max_age_days": float("nan")},
        {"budget": -1},
    ],
)
def test_settings_out_of_range_are_refused(options):
    with pytest.raises(MingciError, match=next(iter(options))):
        Connection("opensearch", "http://127.0.0.1", **options)


def test_the_registry_imports_nothing_heavy():
    code = "import sys, mingci.search.registry; assert not {'requests', 'numpy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
