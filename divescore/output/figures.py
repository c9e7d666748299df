"""Writing the figures of `divescore evaluate`."""

from rich.table import Table

from divescore.output.destination import Destination
from divescore.output.formats import csv_line, json_line
from divescore.output.table import render
from divescore.scoring.evaluate import Evaluation, Figure

COLUMNS = ("figure", "value", "low", "high", "guess", "dives")
DECIMALS = 3
LEGEND = (
    "low, high: 95% bootstrap interval. guess: always the marks' median award (for totals, at the "
    "true DD), their 10th to 90th percentile, and their commonest dive or height. "
    "A blank counts as wrong in accuracy and F1, and is left out of errors and correlations."
)


class FigureWriter:
    """Making one refuses, before any work, to replace anything but an earlier evaluation."""

    def __init__(self, destination: Destination) -> None:
        self.destination = destination
        if destination.replaces and destination.old_header()[1] != COLUMNS:
            raise destination.refusal("it is not an earlier evaluation, and would be lost")

    def write(self, evaluation: Evaluation) -> None:
        values = [_values(figure) for figure in evaluation.figures]
        printed = [list(map(_print, row)) for row in values]
        if self.destination.format == "jsonl":
            lines = [json_line(dict(zip(COLUMNS, row, strict=True))) for row in values]
        elif self.destination.format == "csv":
            lines = [csv_line(row) for row in (COLUMNS, *printed)]
        else:
            table = Table(*COLUMNS, box=None, pad_edge=False)
            for column in table.columns[1:]:
                column.justify = "right"
            for name, *numbers in printed:
                table.add_row(name.replace("_", " "), *numbers)
            lines = [render(self.destination.console(), table, f"\n[dim]{LEGEND}")]
        self.destination.write(["".join(lines)])


def _values(figure: Figure) -> tuple[str | float | None, ...]:
    numbers = (figure.value, figure.low, figure.high, figure.guess, figure.dives)
    return figure.name, *(number and round(number, DECIMALS) for number in numbers)


def _print(value: str | float | None) -> str:
    if value is None:
        return ""
    return f"{value:z.{DECIMALS}f}" if isinstance(value, float) else str(value)
