from datetime import timedelta

from prefect import get_client
from prefect.states import Running

from mingci.flows.index import index
from mingci.store.workspace import Workspace
from mingci.tasks import crashes


def test_a_run_is_dead_if_it_is_ours_and_never_took_its_lease(
    tmp_path, prefect_server, monkeypatch
):
    workspace = Workspace.create(tmp_path)
    with get_client(sync_client=True) as client:
        live, dead, foreign = runs = [
            client.create_flow_run(
                index, parameters={"settings": {"workspace": str(root)}}, state=Running()
            ).id
            for root in (workspace.root, workspace.root, tmp_path / "other")
        ]

        def crashed():
            crashes.mark_crashed(workspace)
            return [run for run in runs if client.read_flow_run(run).state.is_crashed()]

        crashes.hold_lease(workspace, str(live))
        assert crashed() == []
        monkeypatch.setattr(crashes, "_TIME_TO_LOCK", timedelta(0))
        assert crashed() == [dead]
        for run in (live, foreign):
            client.delete_flow_run(run)
