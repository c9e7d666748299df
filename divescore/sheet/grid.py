"""A CSV, TSV or Excel file as a header and numbered lines of text."""

import csv
import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from divescore.errors import DivescoreError
from divescore.sheet.cells import unguard
from divescore.sheet.columns import is_header, meanings

# Several seasons of a team's dives fit; a video given by mistake does not.
MAX_MEGABYTES = 10
MAX_ROWS = 20_000
# The XML in a workbook is about ten times the size of the file.
MAX_UNPACKED_BYTES = 10 * MAX_MEGABYTES * 10**6
MAX_TITLE_LINES = 50


@dataclass(frozen=True)
class Grid:
    """`lines` holds the rows under the header, none empty and none shorter than it, by the
    number that a spreadsheet shows beside them."""

    header: tuple[str, ...]
    lines: dict[int, tuple[str, ...]]
    has_title: bool
    warnings: tuple[str, ...] = ()


def read_grid(path: Path) -> Grid:
    try:
        if path.stat().st_size > MAX_MEGABYTES * 10**6:
            raise _too_big(path)
        grid = _read_workbook(path) if path.suffix.lower() == ".xlsx" else _read_text(path)
    except OSError as error:
        raise DivescoreError(f"cannot read {path}: {error.strerror or error}") from error
    except (UnicodeDecodeError, CalamineError, zipfile.BadZipFile) as error:
        raise DivescoreError(
            f"{path} is neither UTF-8 text nor a sound Excel workbook: "
            "save it as CSV UTF-8 or as .xlsx"
        ) from error
    if grid is None:
        raise DivescoreError(
            f"{path} has no header: one line must name a column file (or video, or clip) "
            "and another, such as dive or score"
        )
    return grid


def _read_text(path: Path) -> Grid | None:
    text = path.read_text(encoding="utf-8-sig")
    for delimiter in ",;\t":
        if _has_header(_split(text, delimiter, path, strict=False)):
            return _grid(_split(text, delimiter, path, strict=True), path)
    return None


def _split(text: str, delimiter: str, path: Path, strict: bool) -> Iterator[list[str]]:
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in rows:
            yield row
            line += 1
    except csv.Error as error:
        if strict:
            raise DivescoreError(f'{path}, line {line}: a " is stray or never closed') from error


def _read_workbook(path: Path) -> Grid | None:
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise _too_big(path)
    grids = {}
    with CalamineWorkbook.from_path(path) as workbook:
        for tab in workbook.sheets_metadata:
            if tab.visible != SheetVisibleEnum.Visible:
                continue
            cells = workbook.get_sheet_by_name(tab.name, load_merged_cells=False)
            if cells.end and cells.end[0] > MAX_ROWS + MAX_TITLE_LINES:
                raise _too_big(path)
            values = cells.to_python(skip_empty_area=False, preserve_errors=True)
            rows = [[_text(value) for value in row] for row in values]
            if _has_header(rows):
                grids[tab.name] = _restore_minutes(_grid(rows, path))
    if len(grids) > 1:
        raise DivescoreError(
            f"{path} has marks on several tabs ({', '.join(grids)}): put them on one"
        )
    return next(iter(grids.values()), None)


def _text(value: object) -> str:
    if isinstance(value, time):
        value = datetime.combine(datetime.min, value) - datetime.min
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds(), 2), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:05.2f}".removesuffix(".00")
    if isinstance(value, float):
        return f"{value:.15g}"
    return str(getattr(value, "value", value))  # an error cell, such as #REF!, has a value


def _restore_minutes(grid: Grid) -> Grid:
    """Excel stores a typed 3:05 as 3:05:00. Undo that, unless the times are typed as 0:03:05."""
    columns = meanings(grid.header)
    if "time" not in columns:
        return grid
    at = columns.index("time")
    clocks = {line: row[at] for line, row in grid.lines.items() if row[at].count(":") == 2}
    padded = [line for line, clock in clocks.items() if clock.endswith(":00")]
    in_full = any(
        clock.startswith("0:") and "." not in clock and not clock.endswith(":00")
        for clock in clocks.values()
    )
    if in_full or not padded:
        return grid
    lines = dict(grid.lines)
    for line in padded:
        lines[line] = (*lines[line][:at], clocks[line].removesuffix(":00"), *lines[line][at + 1 :])
    warning = f"times such as {lines[padded[0]][at]} are read as minutes and seconds"
    return replace(grid, lines=lines, warnings=(warning,))


def _has_header(rows: Iterable[Sequence[str]]) -> bool:
    return any(map(is_header, islice(rows, MAX_TITLE_LINES + 1)))


def _grid(rows: Iterable[Sequence[str]], path: Path) -> Grid:
    header: tuple[str, ...] = ()
    lines: dict[int, tuple[str, ...]] = {}
    has_title = False
    for line, row in enumerate(rows, 1):
        cells = tuple(unguard(cell.strip().lstrip("\ufeff")) for cell in row)
        if not any(cells):
            continue
        if not header:
            header = cells if is_header(cells) else ()
            has_title |= not header
        elif cells != header:  # joined sheets repeat it
            lines[line] = cells + ("",) * (len(header) - len(cells))
        if len(lines) > MAX_ROWS:
            raise _too_big(path)
    return Grid(header, lines, has_title)


def _too_big(path: Path) -> DivescoreError:
    return DivescoreError(
        f"{path} is too big for a sheet: the limit is {MAX_MEGABYTES} MB and {MAX_ROWS:,} rows"
    )
