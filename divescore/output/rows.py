"""Writing the rows of `divescore score`."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from divescore.errors import DivescoreError
from divescore.output.carry import OldCsv
from divescore.output.destination import Destination, Merged
from divescore.output.formats import csv_line, json_line
from divescore.output.table import HEADINGS, table_lines
from divescore.rows import COLUMNS, Row

# The columns that every version has written.
FIRST_COLUMNS = COLUMNS[: COLUMNS.index("recorded")]


class RowWriter:
    """Making one refuses, before any work, to replace a file that is not earlier output."""

    def __init__(self, destination: Destination, videos: Sequence[Path]) -> None:
        self.destination, self.videos = destination, videos
        self._old_csv()

    def write(self, rows: Iterable[Row]) -> None:
        seen: list[Row] = []

        def noted() -> Iterator[Row]:
            for row in rows:
                seen.append(row)
                yield row

        self.destination.write(self._chunks(noted()), lambda: self._merged(seen))

    def _chunks(self, rows: Iterable[Row]) -> Iterator[str]:
        if self.destination.format == "table":
            yield from table_lines(rows, self.videos, self.destination.console())
        elif self.destination.format == "jsonl":
            yield from (json_line(_values(row)) for row in rows)
        else:
            header = csv_line(COLUMNS)
            for row in rows:
                yield header + csv_line(row.cells().values())
                header = ""

    def _merged(self, rows: Sequence[Row]) -> Merged | None:
        old = self._old_csv()  # read again: more may have been typed and saved meanwhile
        if old is None or self.destination.format != "csv":
            return None
        lines, complete = old.update(rows)
        return Merged("".join(map(csv_line, lines)), complete, old.tab)

    def _old_csv(self) -> OldCsv | None:
        """The sheet being replaced, or None if there is none or it is a table or JSON Lines."""
        destination = self.destination
        if destination.path is None or not destination.replaces:
            return None
        if not destination.workbook:
            format, header = destination.old_header()
            if (format, header[: len(FIRST_COLUMNS)]) in (
                ("table", HEADINGS),
                ("jsonl", FIRST_COLUMNS),
            ):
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
