"""Rows for a person to read. Column widths are fixed beforehand, so that rows can stream."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Literal

from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from divescore.rows import Row, Status

WIDTHS = {"entry": 7, "dive": 5, "height": 6, "DD": 3, "score": 5, "range": 8, "total": 6}
HEADINGS = ("file", *WIDTHS)
GAP = 2
NARROWEST_FILE = 8
STATUS_STYLES = {Status.UNCALIBRATED: "yellow", Status.UNREADABLE: "red"}


def table_lines(rows: Iterable[Row], videos: Sequence[Path], console: Console) -> Iterator[str]:
    """Each row's figures on one line and its words below, the first row under a header."""
    folder = shared_folder(videos)
    longest = max((cell_len(video.as_posix().removeprefix(folder)) for video in videos), default=0)
    room = console.width - sum(width + GAP for width in WIDTHS.values())
    file_width = max(NARROWEST_FILE, min(longest, room))
    header = render(console, _columns(HEADINGS, file_width, "bold"))
    for row in rows:
        figures = _columns((row.file.removeprefix(folder), *_figures(row)), file_width)
        yield header + render(console, figures, *(Padding.indent(line, 2) for line in _words(row)))
        header = ""


def render(console: Console, *parts: RenderableType) -> str:
    with console.capture() as capture:
        console.print(*parts)
    return re.sub(r"(?m) +$", "", capture.get())


def printable(text: str) -> str:
    """Text from a user, without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def _figures(row: Row) -> tuple[str, ...]:
    cells = row.cells()
    return (
        "" if row.entry_s is None else clock(row.entry_s),
        row.dive,
        cells["height_m"] and f"{cells['height_m']} m",
        cells["dd"],
        cells["score"],
        cells["score_low"] and f"{cells['score_low']}-{cells['score_high']}",
        cells["total"],
    )


def clock(time_s: float) -> str:
    """A time as a player shows it, with tenths while there is room."""
    minutes, tenths = divmod(round(10 * time_s), 600)
    if minutes < 60:
        return f"{minutes}:{tenths / 10:04.1f}"
    return f"{minutes // 60}:{minutes % 60:02}:{tenths // 10:02}"


def _words(row: Row) -> Iterator[Text]:
    marked = row.cells()["coach_score"]
    said = (row.diver, row.dive_name, marked and f"coach's score {marked}")
    opening = ", ".join(filter(None, said))
    if opening or row.commentary:
        yield Text(printable(". ".join(filter(None, (opening, row.commentary)))))
    status = "" if row.status == Status.OK else str(row.status).replace("_", " ")
    if status or row.note:
        note = printable(": ".join(filter(None, (status, row.note))))
        yield Text(note, STATUS_STYLES.get(row.status, "dim"))


def _columns(cells: Iterable[str], file_width: int, style: str = "") -> Table:
    table = Table.grid(padding=(0, GAP, 0, 0), collapse_padding=False)
    for heading, width in {"file": file_width, **WIDTHS}.items():
        justify: Literal["left", "right"] = "left" if heading in ("file", "dive") else "right"
        emphasis = "bold" if heading in ("file", "score") else style
        table.add_column(width=width, justify=justify, overflow="fold", style=emphasis)
    table.add_row(*(Text(printable(cell)) for cell in cells))
    return table


def shared_folder(videos: Sequence[Path]) -> str:
    """The start of every video's path, up to a slash, which need not be repeated."""
    levels = zip(*(video.as_posix().split("/")[:-1] for video in videos), strict=False)
    shared = takewhile(lambda names: len(set(names)) == 1, levels)
    return "".join(f"{names[0]}/" for names in shared)
