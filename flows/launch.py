"""Starting a flow from the command line or from Python."""

import os
from importlib import import_module

from mingci.settings import Settings
from mingci.store.records import RunRecord
from mingci.store.workspace import Workspace

_DEFAULTS = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
    "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "180",
    "PREFECT_LOGGING_LEVEL": "CRITICAL",
}


def launch(name: str, settings: Settings) -> RunRecord:
    """Run the flow `name` of the module of that name."""
    workspace = Workspace.create(settings.workspace)
    (workspace.root / "prefect").mkdir(exist_ok=True)
    # Prefect reads its settings when it is imported.
    for variable, value in (_DEFAULTS | {"PREFECT_HOME": str(workspace.root / "prefect")}).items():
        os.environ.setdefault(variable, value)
    record: RunRecord = getattr(import_module(f"mingci.flows.{name}"), name)(settings)
    return record
