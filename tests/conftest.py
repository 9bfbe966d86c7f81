import os

import httpx
import pytest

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
