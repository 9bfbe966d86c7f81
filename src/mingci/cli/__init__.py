"""The command line. Each command imports what it needs when it runs, so that all start fast."""

import logging
import sys

import typer

from mingci.cli import concepts, evidence, flows, lookups, operations
from mingci.errors import MingciError
from mingci.process import collect_seldom, hide_pandas

app = typer.Typer(
    help="Mine Chinese text for what its nouns mean.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (flows, concepts, lookups, evidence, operations):
    app.add_typer(group.app)


def main() -> None:
    collect_seldom()
    logger = logging.getLogger("mingci")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    quick = [*lookups.app.registered_commands, *evidence.app.registered_commands]
    if {command.name for command in quick}.intersection(sys.argv[1:2]):
        hide_pandas()
    try:
        app()
    except (MingciError, OSError) as error:
        sys.exit(f"Error: {error}")
