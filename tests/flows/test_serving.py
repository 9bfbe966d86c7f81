"""With no server configured: two first runs at once, and then `mingci serve` on their workspace."""

import os
import shutil
import signal
import socket
from pathlib import Path

import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

from mingci.flows.schedules import PACKAGED

PROFILE = 'active = "mine"\n[profiles.mine]\nPREFECT_LOGGING_COLORS = "false"\n'
SPY = """
import sys

def note(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        print(arguments[1][0], file=open({log!r}, "a"), flush=True)
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        print(arguments[0], file=open({log!r}, "a"), flush=True)

sys.addaudithook(note)
"""


@pytest.fixture(scope="module")
def alone(new_project):
    """Its processes have a home with a Prefect profile, and note each host that they call."""
    project = new_project()
    project.home, project.calls = project.root / "home", project.root / "calls.txt"
    (project.home / ".prefect").mkdir(parents=True)
    (project.home / ".prefect" / "profiles.toml").write_text(PROFILE)
    (project.root / "spy").mkdir()
    (project.root / "spy" / "sitecustomize.py").write_text(SPY.format(log=str(project.calls)))
    path = os.pathsep.join(filter(None, [str(project.root / "spy"), os.getenv("PYTHONPATH")]))
    project.env = {"PATH": os.environ["PATH"], "HOME": str(project.home), "PYTHONPATH": path}
    # A proxy that refuses every call: those to our own server must pass it by.
    with socket.socket() as proxy:
        proxy.bind(("127.0.0.1", 0))
        project.env["http_proxy"] = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        for process in [project.start("run", env=project.env) for _ in range(2)]:
            _, log = process.communicate(timeout=300)
            assert process.returncode == 0, log
        yield project
    project.close()


@pytest.fixture(scope="module")
def served(alone, eventually):
    """The address of the UI."""
    schedules = yaml.safe_load(PACKAGED.read_bytes())
    for deployment in schedules["deployments"]:
        deployment["schedules"] = [{"interval": 5}] if deployment["name"] == "nightly" else []
    (alone.root / "often.yaml").write_text(yaml.safe_dump(schedules))
    log = alone.root / "serve.log"
    with log.open("w") as file:
        arguments = ["serve", "--port", 0, "--schedules", "often.yaml"]
        process = alone.start(*arguments, env=alone.env, stderr=file)
    eventually(lambda: "The UI is at" in log.read_text() or process.poll() is not None)
    assert process.poll() is None, log.read_text()
    yield log.read_text().partition("The UI is at ")[2].split()[0]
    process.send_signal(signal.SIGINT)
    assert process.wait(120) == 0


@pytest.fixture(scope="module")
def api(served, api_at):
    return api_at(f"{served}/api")


@pytest.fixture(scope="module")
def scheduled_run(alone, api, eventually):
    """The first run of the schedule, which is then paused."""
    only = {"tags": {"all_": ["auto-scheduled"]}, "state": {"type": {"not_any_": ["SCHEDULED"]}}}
    run, *_ = eventually(lambda: api.call("POST", "/flow_runs/filter", flow_runs=only))
    api.call("POST", f"/deployments/{run['deployment_id']}/pause_deployment")
    for other in api.call("POST", "/flow_runs/filter"):
        if other["state_type"] == "SCHEDULED":
            api.call("DELETE", f"/flow_runs/{other['id']}")
    return eventually(lambda: ended(api, run))


def ended(api, run):
    run = api.call("GET", f"/flow_runs/{run['id']}")
    return run["state_type"] in ("COMPLETED", "FAILED", "CRASHED") and run


def test_a_schedule_fires_and_its_run_completes(scheduled_run):
    assert scheduled_run["state_name"] == "Completed"
    assert scheduled_run["parameters"]["settings"]["reuse_model"]


def test_runs_made_without_a_server_show_with_every_task(alone, api, unbroken):
    assert alone.verdicts() == unbroken.verdicts()
    runs = [run for run in api.runs(alone) if not run["deployment_id"]]
    assert [run["state_name"] for run in runs] == ["Completed", "Completed"]
    states = sorted([task["state_name"] for task in api.of_run("task_runs", run)] for run in runs)
    stages = len(alone.states())
    # Six stages have a task for each of three shards.
    assert states == [["Cached"] * stages, ["Completed"] * (stages + 6 * 2)]


def test_a_second_serve_is_refused(alone, served):
    result = alone.finish("serve", env=alone.env)
    assert result.returncode == 1
    assert result.stderr.startswith("Error: Another `mingci serve`")


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_failed_stage_shows_its_cause_and_retry_resumes(
    alone, served, api, scheduled_run, eventually
):
    obstacle = alone.workspace / "cache" / "clusters"
    shutil.rmtree(obstacle)
    obstacle.touch()
    weekly = api.call("GET", "/deployments/name/mingci-run/weekly")
    run = api.call("POST", f"/deployments/{weekly['id']}/create_flow_run", name="sunday")
    assert eventually(lambda: ended(api, run))["state_name"] == "Failed"
    obstacle.unlink()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 960})
        page.set_default_timeout(120_000)
        page.route(lambda url: not url.startswith(served), lambda route: route.abort())
        page.goto(f"{served}/runs/flow-run/{run['id']}")
        page.get_by_role("tab", name="Details").click()
        expect(page.get_by_text("The stage clusters failed").first).to_be_visible(timeout=120_000)
        page.get_by_role("button", name="Open menu").click()
        if picture := os.getenv("MINGCI_TEST_SCREENSHOT"):
            page.wait_for_timeout(5000)
            page.screenshot(path=Path(picture))
        page.get_by_role("menuitem", name="Retry").click()
        with page.expect_response("**/set_state"):
            page.get_by_role("button", name="Retry").click()
        browser.close()
    assert eventually(lambda: ended(api, run))["state_name"] == "Completed"
    assert [stage for stage, state in alone.states().items() if state != "cached"] == ["clusters"]


def test_nothing_left_the_machine_or_touched_the_profile(alone, scheduled_run):
    assert set(alone.calls.read_text().split()) <= {"127.0.0.1", "b'127.0.0.1'"}
    [empty_database] = alone.home.glob(".cache/mingci/prefect-*.db")
    files = [path for path in alone.home.rglob("*") if path.is_file() and path != empty_database]
    assert [(path.name, path.read_text()) for path in files] == [("profiles.toml", PROFILE)]
