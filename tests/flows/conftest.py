import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import httpx
import psutil
import pytest

import mingci
from mingci.corpus.sharding import PACK_BYTES

SAMPLES = Path(__file__).parents[2] / "data" / "samples"


class Project:
    """A folder with a corpus of three shards, labels and a workspace."""

    def __init__(self, root):
        self.root, self.corpus, self.workspace = root, root / "corpus", root / "workspace"
        self.labels = root / "labels.tsv"
        self.processes = []

    def write_shard(self, name, text):
        # Blanks make the file too large to share a pack, and cost next to nothing to read.
        line = json.dumps({"id": name, "text": text}) + " " * (PACK_BYTES // 2)
        (self.corpus / f"{name}.jsonl").write_text(line + "\n")

    def run(self, **options):
        given = {"corpus": self.corpus, "labels": self.labels, "workspace": self.workspace}
        return mingci.run(**given | {"method": "paper", "workers": 1} | options)

    def computed(self, **options):
        """Run, and give the number of shards computed of each stage that was not all cached."""
        stages = self.run(**options).stages.items()
        return {name: stage.computed_shards for name, stage in stages if stage.state != "cached"}

    def start(self, *arguments, module="mingci", **options):
        """Start a command, with the same settings in mingci.toml."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [sys.executable, "-m", module, *map(str, arguments)]
        process = psutil.Popen(command, cwd=self.root, start_new_session=True, **pipes | options)
        self.processes.append(process)
        return process

    def finish(self, *arguments, **options):
        process = self.start(*arguments, **options)
        output, log = process.communicate(timeout=300)
        return subprocess.CompletedProcess(arguments, process.returncode, output, log)

    def verdicts(self):
        return mingci.sql.arrow("FROM verdicts ORDER BY ALL", workspace=self.workspace).to_pylist()

    def states(self):
        status = mingci.status.arrow(workspace=self.workspace).to_pydict()
        return dict(zip(status["stage"], status["state"], strict=True))

    def close(self):
        for process in self.processes:
            with process:
                if process.poll() is None:
                    process.kill()


class Api:
    def __init__(self, url):
        self._url = url

    def call(self, method, path, **body):
        url = self._url + path
        for _ in range(20):
            reply = httpx.request(method, url, json=body or None, timeout=120, trust_env=False)
            # That is how the server says that SQLite was busy; Prefect's own client retries too.
            if reply.status_code != httpx.codes.SERVICE_UNAVAILABLE:
                break
            time.sleep(0.5)
        return reply.raise_for_status().json() if reply.content else None

    def runs(self, project):
        """The runs whose parameters name the project's workspace, oldest first."""
        runs = self.call("POST", "/flow_runs/filter", sort="EXPECTED_START_TIME_ASC")
        workspace = str(project.workspace.resolve())
        return [
            r for r in runs if r["parameters"].get("settings", {}).get("workspace") == workspace
        ]

    def of_run(self, kind, run):
        return self.call("POST", f"/{kind}/filter", flow_runs={"id": {"any_": [run["id"]]}})


@pytest.fixture(scope="session")
def new_project(tmp_path_factory):
    def make():
        project = Project(tmp_path_factory.mktemp("project"))
        project.corpus.mkdir()
        for line in (SAMPLES / "articles.jsonl").read_text("utf-8").splitlines():
            article = json.loads(line)
            project.write_shard(article["id"], article["text"])
        shutil.copy(SAMPLES / "labels.tsv", project.labels)
        (project.root / "mingci.toml").write_text(
            'corpus = ["corpus"]\nlabels = "labels.tsv"\nworkspace = "workspace"\n'
            'method = "paper"\nworkers = 1\n'
        )
        return project

    return make


@pytest.fixture
def fresh(new_project, prefect_server):
    """A project that has had no run."""
    project = new_project()
    yield project
    project.close()
    shutil.rmtree(project.corpus)


@pytest.fixture(scope="session")
def unbroken(new_project, prefect_server):
    """A project after one run, to be read and not changed."""
    project = new_project()
    project.run()
    return project


@pytest.fixture
def project(fresh, unbroken):
    """A copy of that project, in another folder."""
    shutil.copytree(unbroken.workspace, fresh.workspace)
    return fresh


@pytest.fixture(scope="session")
def api_at():
    return Api


@pytest.fixture
def api(prefect_server):
    return Api(prefect_server)


@pytest.fixture(scope="session")
def eventually():
    def wait(condition, *, every=0.2):
        deadline = time.monotonic() + 240
        while not (value := condition()):
            assert time.monotonic() < deadline, "It did not happen."
            time.sleep(every)
        return value

    return wait
