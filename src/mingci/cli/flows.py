"""Commands that start the metaphor flows."""

from typer import Typer

app = Typer()
