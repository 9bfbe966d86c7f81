"""Stage keys: a hash of everything that shapes a table."""

import dis
import inspect
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import msgspec
import pyarrow as pa
import xxhash

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^ *(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)
_RESOURCE = re.compile(r'RESOURCES / "([^"]+)"')
_DISTRIBUTIONS = {
    "pycrfsuite": "python-crfsuite",
    "python_calamine": "python-calamine",
    "sklearn": "scikit-learn",
}


def digest(*values: Any) -> str:
    """Of plain data, dataclasses and tables. What has a `key` counts by it, a file by content."""
    return xxhash.xxh3_128_hexdigest(msgspec.json.encode(_plain(values), order="sorted"))


def file_digest(path: Path) -> str:
    hasher = xxhash.xxh3_128()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            hasher.update(block)
    return hasher.hexdigest()


@cache
def code_digest(function: Callable[..., Any]) -> str:
    """Of a function, the modules and resources that it reaches, and their libraries' versions."""
    sources: dict[str, str] = {}
    modules = list(_modules_used(function, sources))
    return digest(sources, modules_digest(*sorted(modules)))


def modules_digest(*modules: str) -> str:
    """Of modules and of all that they import."""
    sources: dict[str, str] = {}
    pending = list(modules)
    while pending:
        if (name := pending.pop()) not in sources:
            sources[name], imported = _describe(name)
            pending += imported
    return digest(sources)


def _plain(value: Any) -> Any:
    match value:
        case Path():
            return file_digest(value)
        case _ if hasattr(value, "key"):
            return value.key
        case pa.Table():
            return {name: value[name].to_pylist() for name in value.column_names}
        case dict():
            return {name: _plain(each) for name, each in value.items()}
        case list() | tuple():
            return [_plain(each) for each in value]
    return value


def _modules_used(function: Callable[..., Any], sources: dict[str, str]) -> Iterator[str]:
    """The modules that a function names, through the functions of its own module too."""
    sources[function.__qualname__] = inspect.getsource(function)
    for name in _names(function.__code__):
        match value := function.__globals__.get(name):
            case ModuleType():
                yield value.__name__
            case _ if inspect.isfunction(value) and value.__module__ == function.__module__:
                if value.__qualname__ not in sources:
                    yield from _modules_used(value, sources)
            case _ if callable(value):
                yield value.__module__
            case _ if value is not None:
                sources[name] = repr(value)


def _names(code: CodeType) -> Iterator[str]:
    """Its globals. `co_names` has attributes too, and one may be named like a global."""
    yield from (each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


@cache
def _describe(module: str) -> tuple[str, list[str]]:
    """A module's digest or version, and the modules that it imports."""
    top, *parts = module.split(".")
    if top != "mingci":
        with suppress(metadata.PackageNotFoundError):
            return metadata.version(_DISTRIBUTIONS.get(top, top)), []
        return "", []
    path = _PACKAGE.joinpath(*parts).with_suffix(".py")
    if not path.is_file():
        return "", []
    source = path.read_text("utf-8")
    imported = []
    for package, names, whole in _IMPORT.findall(source):
        if package.startswith("mingci"):
            imported += [package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))]
        else:
            imported.append((package or whole).partition(".")[0])
    resources = [_PACKAGE / "resources" / name for name in _RESOURCE.findall(source)]
    return digest([source, *(file_digest(each) for each in resources if each.exists())]), imported
