"""Writing the rows of `divescore score`."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from divescore.errors import DivescoreError
from divescore.output.carry import OldCsv
from divescore.output.destination import Destination
from divescore.output.formats import csv_line, json_line
from divescore.output.table import HEADINGS, table_lines
from divescore.rows import COLUMNS, Row


class RowWriter:
    """Making one refuses, before any work, to replace a file if something would be lost."""

    def __init__(self, destination: Destination, videos: Sequence[Path]) -> None:
        self.destination, self.videos = destination, videos
        self._old_csv()

    def write(self, rows: Iterable[Row]) -> None:
        if self.destination.format == "table":
            chunks = table_lines(rows, self.videos, self.destination.console())
        elif self.destination.format == "jsonl":
            chunks = (json_line(_values(row)) for row in rows)
        else:
            chunks = self._csv_lines(rows)
        self.destination.write(chunks)

    def _csv_lines(self, rows: Iterable[Row]) -> Iterator[str]:
        if self.destination.replaces:
            rows = list(rows)
            # Read again, in case more was typed and saved while the videos were scored.
            if old := self._old_csv():
                yield from map(csv_line, old.merge(rows))
                return
        header = csv_line(COLUMNS)
        for row in rows:
            yield header + csv_line(row.cells().values())
            header = ""

    def _old_csv(self) -> OldCsv | None:
        """The CSV being replaced, or None if there is none or it is a table or JSON Lines."""
        destination = self.destination
        if destination.path is None or not destination.replaces:
            return None
        if destination.old_header() in (("table", HEADINGS), ("jsonl", COLUMNS)):
            return None
        try:
            old = OldCsv.read(destination.path)
        except DivescoreError as error:
            raise destination.refusal(str(error)) from error
        if destination.format != "csv" and any(row.precious for row in old.rows):
            raise destination.refusal("it holds typed cells, which only a CSV can keep")
        return old


def _values(row: Row) -> dict[str, str | float | None]:
    """The printed values, with numbers as numbers and None for a blank."""
    return {
        name: None if not text else text if isinstance(getattr(row, name), str) else float(text)
        for name, text in row.cells().items()
    }
