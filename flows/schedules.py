"""The deployments of `prefect.yaml`, as `mingci serve` reads them."""

from pathlib import Path
from typing import Any

import msgspec

from mingci.errors import MingciError

PACKAGED = Path(__file__).with_name("prefect.yaml")


class Schedule(msgspec.Struct, forbid_unknown_fields=True):
    cron: str | None = None
    interval: float | None = None
    rrule: str | None = None
    timezone: str | None = None
    active: bool = True


class Deployment(msgspec.Struct):
    name: str
    entrypoint: str
    description: str | None = None
    parameters: dict[str, dict[str, Any]] = {}
    schedules: list[Schedule] = []


class _Project(msgspec.Struct):
    deployments: list[Deployment]


def read_deployments(path: Path = PACKAGED) -> list[Deployment]:
    try:
        return msgspec.yaml.decode(path.read_bytes(), type=_Project).deployments
    except msgspec.DecodeError as error:
        cause = " ".join(str(error).split())
        raise MingciError(f"{path}: {cause}. Write it like {PACKAGED}.") from None
