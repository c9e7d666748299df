"""The short sheet of dives to mark. It holds no opinion of ours, which would sway the coach."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from divescore.output.carry import OldCsv, OldRow
from divescore.output.formats import csv_line
from divescore.output.rows import RowWriter
from divescore.output.table import clock
from divescore.rows import COLUMNS, Row
from divescore.sheet.columns import COACH_COLUMNS

TIME = "time"  # as a player shows it; `entry_s` is the one that is read back
SHORT = ("file", TIME, "diver", *COACH_COLUMNS, "entry_s")


class SuggestionWriter(RowWriter):
    """As with `score`, what was typed in the file being replaced is carried across."""

    def write(self, rows: Iterable[Row]) -> None:
        self.destination.write(map(csv_line, self._lines(list(rows))))

    def _lines(self, rows: list[Row]) -> Iterator[Iterable[str]]:
        old = _without_times(self._old_csv() or OldCsv((), ()))
        _, *lines = old.merge(rows)
        yield (*SHORT, *old.added)
        for line in lines:
            cells = dict(zip(COLUMNS, line, strict=False))
            entry_s = OldRow(cells, ()).entry_s
            cells[TIME] = "" if entry_s is None else clock(entry_s)
            yield (*(cells[name] for name in SHORT), *line[len(COLUMNS) :])


def _without_times(old: OldCsv) -> OldCsv:
    def others(cells: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(cell for cell, name in zip(cells, old.added, strict=True) if name != TIME)

    return OldCsv(others(old.added), tuple(replace(r, added=others(r.added)) for r in old.rows))
