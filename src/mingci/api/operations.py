"""Running unattended: schedules, and keeping the cache small."""

from pathlib import Path
from typing import Any

from mingci.api.workspace import Folder, open_workspace
from mingci.errors import MingciError
from mingci.flows.schedules import PACKAGED, read_deployments
from mingci.flows.server import announcing, connected, is_served
from mingci.settings import load_settings
from mingci.store import prune as pruning
from mingci.store.workspace import Workspace


def serve(*, port: int = 4200, schedules: Path | str | None = None, **options: Any) -> None:
    """Run the schedules until Ctrl-C, on the configured Prefect server or else on a new one."""
    settings = load_settings(**options)
    deployments = read_deployments(Path(schedules or PACKAGED))
    workspace = Workspace.create(settings.workspace)
    if is_served(workspace):
        raise MingciError(f"Another `mingci serve` has {workspace.root}; stop it first.")
    with connected(workspace, port=port) as url, announcing(workspace, url):
        from mingci.flows.serving import serve_deployments

        serve_deployments(deployments, settings)


def prune(*, keep: int = 1, is_dry_run: bool = False, workspace: Folder = None) -> pruning.Pruned:
    """Remove the cache that is used by none of each flow's last `keep` complete runs."""
    if keep < 1:
        raise MingciError(f"keep is {keep}; set it to 1 or more.")
    return pruning.prune(open_workspace(workspace), keep=keep, is_dry_run=is_dry_run)
