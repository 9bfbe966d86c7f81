import pytest
import yaml
from prefect.workers.process import ProcessWorker

from mingci.errors import MingciError
from mingci.flows.schedules import PACKAGED, read_deployments


def test_a_worker_runs_what_prefect_deploy_schedules(project, api, eventually):
    schedules = yaml.safe_load(PACKAGED.read_text("ascii"))
    schedules["deployments"][0]["schedules"] = [{"interval": 5}]
    (project.root / "prefect.yaml").write_text(yaml.safe_dump(schedules))
    template = ProcessWorker.get_default_base_job_template()
    api.call("POST", "/work_pools/", name="mingci", type="process", base_job_template=template)
    deployed = project.finish("--no-prompt", "deploy", "--all", module="prefect")
    deployments = api.call("POST", "/deployments/filter")
    assert len(deployments) == len(read_deployments()), deployed.stdout + deployed.stderr
    nightly = api.call("GET", "/deployments/name/mingci-run/nightly")
    form = nightly["parameter_openapi_schema"]["definitions"]["Settings"]["properties"]
    assert form["method"]["enum"] == ["full", "paper"]

    def runs():
        return api.call("POST", "/flow_runs/filter", deployments={"id": {"any_": [nightly["id"]]}})

    eventually(runs)
    options = ["--pool", "mingci", "--limit", 1, "--run-once"]
    worker = project.finish("worker", "start", *options, module="prefect")
    started = [run["state_name"] for run in runs() if run["state_type"] != "SCHEDULED"]
    for deployment in deployments:
        api.call("DELETE", f"/deployments/{deployment['id']}")
    assert started == ["Completed"], worker.stdout + worker.stderr
    assert len(list(project.workspace.glob("runs/*.json"))) == 2
    assert project.states()["index"] == "cached"


def test_a_wrong_schedule_is_named(tmp_path):
    path = tmp_path / "prefect.yaml"
    path.write_text("deployments: [{name: a, entrypoint: b, schedules: [{corn: '0 2 * * *'}]}]")
    with pytest.raises(MingciError, match="corn"):
        read_deployments(path)
