"""Which row is the header, and what its names mean."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from mingci.tables.streams import UnreadableError

HEAD_ROWS = 30


def spelling(text: str) -> str:
    """Text without what varies from hand to hand: case, width, space and joining marks."""
    return re.sub(r"[\s_\-#*:\u200b\ufeff]", "", unicodedata.normalize("NFKC", text)).casefold()


@dataclass(frozen=True)
class Layout:
    """The columns that a kind of table may have.

    `columns` gives each canonical name its other spellings, the likeliest first. A table must
    have every column of one of the sets in `needs`. `bare` names, in order, the columns of a
    file with no header.
    """

    columns: Mapping[str, Sequence[str]]
    needs: Sequence[Sequence[str]]
    bare: Sequence[str] = ()

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        return {name: [*map(spelling, (name, *more))] for name, more in self.columns.items()}

    def places(self, header: Sequence[str]) -> dict[str, int]:
        """Where each recognised column is."""
        cells = [spelling(cell[:50]) for cell in header]
        found: dict[str, int] = {}
        for name, spellings in self._spellings.items():
            known = (cells.index(form) for form in spellings if form in cells)
            place = next((place for place in known if place not in found.values()), None)
            if place is not None:
                found[name] = place
        return found

    def is_met_by(self, header: Sequence[str]) -> bool:
        places = self.places(header)
        return any(all(name in places for name in need) for need in self.needs)

    def names(self, header: Sequence[str]) -> list[str]:
        """The header with recognised columns renamed, and every name made distinct."""
        if not self.is_met_by(header):
            raise self.missing(header)
        names = [cell if cell.strip() else unnamed(place) for place, cell in enumerate(header)]
        counts = Counter(map(spelling, header))
        for name, place in self.places(header).items():
            if counts[spelling(header[place])] > 1:
                raise UnreadableError(f"two columns are called {header[place]!r}. Rename one.")
            names[place] = name
        distinct: dict[str, None] = {}
        for place, name in enumerate(names):
            while name in distinct:
                name += f"_{place + 1}"
            distinct[name] = None
        return list(distinct)

    def missing(self, first_row: Sequence[str]) -> UnreadableError:
        wanted = ", or ".join(" and ".join(map(repr, need)) for need in self.needs)
        found = ", ".join(repr(cell[:20]) for cell in first_row[:8])
        return UnreadableError(
            f"it needs a header with {wanted}, but has {found}. Name the columns."
        )

    def find_header(self, rows: Sequence[Sequence[str]]) -> int | None:
        """The place of the header among a file's first rows, under any title."""
        best, most, widest = None, 0, 0
        for number, row in enumerate(rows):
            places = self.places(row)
            # 名词 or 短语 may be an entry in a bare list, so alone it must stand out to count.
            stands_out = (
                len(places) > 1
                or _filled(row) > widest
                or any(row[place].isascii() for place in places.values())
                or (number > 0 and not _filled(rows[number - 1]))
            )
            if len(places) > most and stands_out and self.is_met_by(row):
                best, most = number, len(places)
            widest = max(widest, _filled(row))
        return best

    def split_head(
        self, rows: Sequence[Sequence[str]], skipped: Counter[str]
    ) -> tuple[list[str], int]:
        """The column names, and the number of rows before the data."""
        header = self.find_header(rows)
        if header is not None:
            skipped.update("rows above the header" for row in rows[:header] if _filled(row))
            return self.names(rows[header]), header + 1
        first = next((row for row in rows if _filled(row)), [""])
        width = max(map(extent, rows), default=0) or len(self.bare)
        names = list(self.bare[:width])
        # Over several columns, a first row with no Chinese is a header that we do not know.
        is_data = not first[0].isascii() or (width == 1 and not self.places(first))
        if width > len(self.bare) or (_filled(first) and not is_data) or not self.is_met_by(names):
            raise self.missing(max(rows, key=_filled, default=first))
        return names, 0


def unnamed(place: int) -> str:
    return f"column_{place + 1}"


def extent(row: Sequence[str]) -> int:
    """The number of cells up to the last that is filled."""
    return max((place + 1 for place, cell in enumerate(row) if cell.strip()), default=0)


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)
