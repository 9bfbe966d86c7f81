"""Starting a flow from the command line or from Python."""

from importlib import import_module

from mingci.flows.server import connected, quiet_prefect
from mingci.settings import Settings
from mingci.store.records import RunRecord
from mingci.store.workspace import Workspace


def launch(name: str, settings: Settings) -> RunRecord:
    """Run the flow `name` of the module of that name, which is imported as the server loads."""
    with connected(Workspace.create(settings.workspace)):
        flow = getattr(import_module(f"mingci.flows.{name}"), name)
        with quiet_prefect():
            record: RunRecord = flow.call_connected(settings)
    return record
