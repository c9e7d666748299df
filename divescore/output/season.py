"""Writing the rows of `divescore progress`."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from divescore.output.destination import Destination
from divescore.output.formats import csv_line, json_line
from divescore.output.table import printable
from divescore.venue.season import Day

COLUMNS = Day._fields
_SHORTER = {"height_m": "height", "best_total": "total", "rise_m": "rise"}
HEADINGS = tuple(_SHORTER.get(name, name) for name in COLUMNS)
TEXT_COLUMNS = 3  # the first so many, which a table sets to the left


class SeasonWriter:
    """Making one refuses to replace anything but an earlier season."""

    def __init__(self, destination: Destination) -> None:
        self.destination = destination
        if destination.replaces and destination.old_header()[1] not in (COLUMNS, HEADINGS):
            raise destination.refusal("it is not an earlier season, and would be lost")

    def write(self, rows: Sequence[Day]) -> None:
        if self.destination.format == "jsonl":
            values = ({k: None if v == "" else v for k, v in row._asdict().items()} for row in rows)
            text = "".join(map(json_line, values))
        elif self.destination.format == "csv":
            text = "".join(map(csv_line, (COLUMNS, *map(printed, rows))))
        else:
            text = "".join(_table(rows, self.destination.console().width))
        self.destination.write([text])


def printed(row: Day) -> list[str]:
    return [
        *(row.day, row.diver, row.dive, f"{row.height_m:g}" if row.height_m else ""),
        *(str(row.reps), str(row.marked), award(row.median), award(row.best)),
        *("" if value is None else f"{value:z.2f}" for value in (row.best_total, row.rise_m)),
        *(str(row.short), str(row.over)),
    ]


def award(value: float | None) -> str:
    """With one decimal, or with two where it has them."""
    return "" if value is None else f"{value:.2f}".removesuffix("0")


def _table(rows: Sequence[Day], room: int) -> Iterator[str]:
    """Padded by hand, as rich takes many seconds over a season's rows."""
    lines = [list(HEADINGS), *(printed(row._replace(diver=printable(row.diver))) for row in rows)]
    widths = [max(map(cell_len, set(column))) for column in zip(*lines, strict=True)]
    gap = "  " if sum(widths) + 2 * len(widths) <= room else " "
    for line in lines:
        left = (
            a + " " * (n - cell_len(a)) for a, n in zip(line, widths[:TEXT_COLUMNS], strict=False)
        )
        right = map(str.rjust, line[TEXT_COLUMNS:], widths[TEXT_COLUMNS:], strict=True)
        yield gap.join((*left, *right)) + "\n"
