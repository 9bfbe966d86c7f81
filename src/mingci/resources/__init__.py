"""Data that the package carries. docs/model-card.md gives its origins."""

from pathlib import Path

RESOURCES = Path(__file__).parent
