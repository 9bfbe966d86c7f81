"""What all reports share: each is one HTML file that needs no network and no font."""

import shutil
from pathlib import Path
from typing import Any

import jinja2
import pyarrow as pa

from mingci.atomic import replacing
from mingci.store.outputs import Output

PAGE = pa.schema([("file", pa.string()), ("bytes", pa.int64())])

_FOLDER = Path(__file__).parent
_FILE = "page.html"


def render(template_name: str, **context: Any) -> str:
    """Every value is escaped, so a user's text stays text."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["thousands"] = "{:,}".format
    return environment.get_template(template_name).render(context)


def template_files() -> list[Path]:
    """A report's stage takes these as an argument, so that its key covers them."""
    return sorted(path for path in _FOLDER.iterdir() if path.suffix in (".html", ".css", ".js"))


def write_page(html: bytes, folder: Path) -> pa.Table:
    """Put the page in a stage's folder, and return the stage's table."""
    return pa.table([[_FILE], [(folder / _FILE).write_bytes(html)]], schema=PAGE)


def publish(page: Output, path: Path) -> None:
    """Copy a stage's page to where people look for it."""
    with replacing(path) as draft:
        shutil.copyfile(page.folder / _FILE, draft)
