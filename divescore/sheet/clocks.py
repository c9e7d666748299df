"""Spreadsheets store a typed 3:05 as 3:05:00. This undoes it, by what the whole column shows."""

import re
from contextlib import suppress
from dataclasses import replace

from divescore.errors import DivescoreError
from divescore.sheet.cells import time_s
from divescore.sheet.columns import meanings
from divescore.sheet.grid import Grid

# In a text file 1:02:00 is an hour in if other rows show that the recording ran about so long.
NEARBY_S = 1800


def restore_minutes(grid: Grid) -> tuple[Grid, list[str]]:
    """The grid with such times as they were typed, and a warning if there were any."""
    columns = meanings(grid.header)
    if "time" not in columns:
        return grid, []
    at = columns.index("time")
    times = {line: row[at] for line, row in grid.lines.items()}
    if any(re.fullmatch(r"00?:\d\d:(?!00)\d\d", text) for text in times.values()):
        return grid, []  # they are typed in full, as 0:03:05
    padded = {line for line, text in times.items() if re.fullmatch(r"\d+:[0-5]\d:00", text)}
    latest_s = 0.0
    for line in times.keys() - padded if not grid.tab else ():
        with suppress(DivescoreError):
            latest_s = max(latest_s, time_s(times[line]))
    lines, shortened = dict(grid.lines), []
    for line in sorted(padded):
        hours, minutes, _ = map(float, times[line].split(":"))
        if not latest_s or 3600 * hours + 60 * minutes > latest_s + NEARBY_S:
            shortened.append(times[line].removesuffix(":00"))
            lines[line] = (*lines[line][:at], shortened[-1], *lines[line][at + 1 :])
    warnings = [f"times such as {text} are read as minutes and seconds" for text in shortened[:1]]
    return replace(grid, lines=lines), warnings
