"""The user's noun list and measure-word dictionary, read and checked."""

import logging
import re
from dataclasses import dataclass
from typing import Self

from mingci.errors import MingciError
from mingci.settings import Settings
from mingci.tables.inputs import read_measure_words, read_nouns

logger = logging.getLogger(__name__)

MAX_NOUNS = 50_000
MAX_CLUSTERS = 1_000
MAX_NOUN_LENGTH = 50


@dataclass(frozen=True)
class Inputs:
    nouns: list[str] | None
    """Each once, as written. None stands for the corpus's frequent nouns."""
    classes: dict[str, str]
    entries: list[tuple[str, str]]
    """The user's (noun, measure word) pairs."""
    skipped: dict[str, int]

    @classmethod
    def read(cls, settings: Settings) -> Self:
        if (settings.clusters or 0) > MAX_CLUSTERS:
            raise MingciError(f"--clusters is {settings.clusters}; the most is {MAX_CLUSTERS:,}.")
        for path in filter(None, (settings.nouns, settings.measure_dictionary)):
            # They are read twice: to be checked, and in the flow.
            if str(path) == "-" or path.is_fifo():
                raise MingciError(f"{path} is a pipe; save it as a file, and give that.")
        if settings.nouns is None:
            return cls(None, {}, _read_entries(settings), {})
        table = read_nouns(settings.nouns)
        written = table["noun"].to_pylist()
        nouns = list(dict.fromkeys(written))
        _check(nouns, settings)
        if duplicates := len(written) - len(nouns):
            logger.info(
                "%s has %d duplicate nouns; each counts once, with its first class.",
                *(settings.nouns, duplicates),
            )
        given = table["class"].to_pylist() if "class" in table.column_names else []
        classes = {noun: name for noun, name in [*zip(written, given, strict=False)][::-1] if name}
        skipped = {"duplicate nouns": duplicates} if duplicates else {}
        return cls(nouns, classes, _read_entries(settings), skipped)


def _read_entries(settings: Settings) -> list[tuple[str, str]]:
    """A cell may hold several measure words, with punctuation or spaces between them."""
    if settings.measure_dictionary is None:
        return []
    rows = read_measure_words(settings.measure_dictionary).to_pylist()
    return [(row["noun"], word) for row in rows for word in re.findall(r"\w+", row["measure_word"])]


def _check(nouns: list[str], settings: Settings) -> None:
    if not 0 < len(nouns) <= MAX_NOUNS:
        raise MingciError(f"{settings.nouns} has {len(nouns):,} nouns; give 1 to {MAX_NOUNS:,}.")
    if len(longest := max(nouns, key=len)) > MAX_NOUN_LENGTH:
        raise MingciError(
            f"{settings.nouns} has a noun of over {MAX_NOUN_LENGTH} characters, "
            f"{longest[:20]!r}…; give one noun a row."
        )
    if (settings.clusters or 0) > len(nouns):
        raise MingciError(
            f"--clusters is {settings.clusters}, but {settings.nouns} has only {len(nouns):,} "
            "distinct nouns; ask for fewer clusters."
        )
