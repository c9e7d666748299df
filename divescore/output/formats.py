"""One whole line of CSV or JSON Lines at a time."""

import csv
import io
import json
from collections.abc import Iterable, Mapping

from divescore.sheet.cells import guard, unguard

FORMATS = ("table", "csv", "jsonl")


def csv_line(cells: Iterable[str]) -> str:
    line = io.StringIO()
    # Written with the default CRLF, so that a cell holding either character gets its quotes.
    csv.writer(line).writerow(map(guard, cells))
    return line.getvalue().removesuffix("\r\n") + "\n"


def csv_rows(text: str) -> list[list[str]]:
    """The cells of lines that `csv_line` wrote."""
    return [list(map(unguard, row)) for row in csv.reader(io.StringIO(text, newline=""))]


def json_line(values: Mapping[str, object]) -> str:
    return json.dumps(values, ensure_ascii=False) + "\n"
