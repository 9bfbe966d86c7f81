"""Every setting, as one typed model that `mingci.toml`, the environment and flags all fill."""

import os
import tomllib
from dataclasses import asdict, dataclass, field, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

import msgspec

from mingci.errors import MingciError

Method = Literal["full", "paper"]

SETTINGS_FILE = Path("mingci.toml")
_PREFIX = "MINGCI_"
# Variables under our prefix that are not settings: a secret, and those that the tests read.
_OTHER_VARIABLES = ("MINGCI_BACKEND_SECRET", "MINGCI_TEST_")


@dataclass(frozen=True)
class Settings:
    """docs/settings.md describes each field."""

    workspace: Path = Path("data/workspace")
    corpus: list[Path] = field(default_factory=list)
    user_dictionary: Path | None = None
    method: Method = "full"

    labels: Path | None = None
    sources: Path | None = None
    discover: int = 0
    phrases: Path | None = None
    attributes: Path | None = None
    candidates: Literal["corpus", "backend", "none"] = "corpus"
    snippet_limit: int = 100
    cluster_threshold: float = 0.25
    low_frequency: int = 3
    reuse_model: bool = False
    folds: int = 10

    nouns: Path | None = None
    clusters: int | None = None
    measure_dictionary: Path | None = None

    backend: str = "local"
    backend_url: str | None = None
    backend_index: str = "mingci"
    backend_secret_block: str | None = None
    with_local: bool = False
    query_budget: int | None = None
    requests_per_second: float | None = None
    query_max_age_days: float = 30
    backend_timeout: float = 20
    backend_concurrency: int | None = None

    from_stage: str | None = None
    workers: int | None = None
    dask_address: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        least = {"discover": 0, "snippet_limit": 1, "low_frequency": 1, "folds": 2, "seed": 0}
        least |= {"clusters": 1, "query_budget": 0, "workers": 1}
        for name, bound in least.items():
            if (value := getattr(self, name)) is not None and value < bound:
                raise MingciError(f"{name} is {value}; set it to {bound} or more.")
        if not 0 < self.cluster_threshold < 1:
            raise MingciError("cluster_threshold is a cosine; set it between 0 and 1.")
        if self.backend == "local" and self.backend_url:
            raise MingciError("backend_url needs a remote backend; add --backend NAME.")

    def as_data(self) -> dict[str, Any]:
        """As plain data, with absolute paths, so that it means the same in any folder."""
        data: dict[str, Any] = msgspec.to_builtins(asdict(self), enc_hook=_absolute)
        return data


def load_settings(**options: Any) -> Settings:
    """Options beat the environment, which beats `mingci.toml`. None leaves a setting as it is."""
    given = {name: value for name, value in options.items() if value is not None}
    values = _known(_from_file(), SETTINGS_FILE) | _known(_from_environment(), "the environment")
    values |= _known(given, "the options")
    if isinstance(values.get("corpus"), str | Path):
        values["corpus"] = [values["corpus"]]
    return settings_from(values)


def settings_from(values: dict[str, Any]) -> Settings:
    try:
        return msgspec.convert(values, Settings, strict=False, dec_hook=_to_path)
    except msgspec.ValidationError as error:
        cause = str(error).replace("`$.", "`")
        raise MingciError(f"Bad setting: {cause}. See docs/settings.md.") from None


def _from_file() -> dict[str, Any]:
    if not SETTINGS_FILE.exists():
        return {}
    try:
        return tomllib.loads(SETTINGS_FILE.read_text("utf-8-sig"))
    except ValueError as error:
        raise MingciError(f"{SETTINGS_FILE} is not TOML in UTF-8: {error}.") from None


def _from_environment() -> dict[str, Any]:
    values: dict[str, Any] = {
        name.removeprefix(_PREFIX).lower(): value
        for name, value in os.environ.items()
        if name.startswith(_PREFIX) and not name.startswith(_OTHER_VARIABLES) and value
    }
    if "corpus" in values:
        values["corpus"] = values["corpus"].split(os.pathsep)
    return values


def _known(values: dict[str, Any], origin: object) -> dict[str, Any]:
    names = [each.name for each in fields(Settings)]
    for name in sorted(values.keys() - names):
        close = get_close_matches(name, names, 1)
        mend = f"did you mean {close[0]}?" if close else "remove it, or see docs/settings.md."
        raise MingciError(f"Unknown setting {name} in {origin}; {mend}")
    return values


def _to_path(_: type, value: Any) -> Path:
    # Unlike Path's method, this leaves a name such as ~notes.txt alone.
    return Path(os.path.expanduser(value))  # noqa: PTH111


def _absolute(path: Path) -> str:
    return str(path.absolute())
