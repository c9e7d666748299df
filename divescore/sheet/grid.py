"""A CSV, TSV or Excel file as a header and numbered lines of text."""

import csv
import io
import math
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum
lazy from charset_normalizer import from_bytes

from divescore.errors import DivescoreError
from divescore.sheet.cells import unguard
from divescore.sheet.columns import is_header

# Several seasons of a team's dives fit; a video given by mistake does not.
MAX_MEGABYTES = 10
MAX_ROWS = 20_000
# The XML in a workbook is about ten times the size of the file.
MAX_UNPACKED_BYTES = 10 * MAX_MEGABYTES * 10**6
MAX_TITLE_LINES = 50
# Ours, PowerShell's and Excel's. Whatever the first can read, the last can garble.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


@dataclass(frozen=True)
class Grid:
    """`lines` holds the rows under the header, none empty and none shorter than it, by the
    number that a spreadsheet shows beside them."""

    header: tuple[str, ...]
    lines: dict[int, tuple[str, ...]]
    has_title: bool
    tab: str = ""  # of a workbook


class NoHeader(DivescoreError):
    """The file is no sheet at all."""


def read_grid(path: Path) -> Grid:
    if path.suffix.lower() == ".xlsx":
        grid = _read_workbook(path)
    else:
        with _reading(path):
            grid = _read_text(path)
    if grid is None:
        raise NoHeader(
            f"{path} has no header: one line must name a column file (or video, or clip) "
            "and another, such as dive or score"
        )
    return grid


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        if path.stat().st_size > MAX_MEGABYTES * 10**6:
            raise _too_big(path)
        yield
    except OSError as error:
        raise DivescoreError(f"cannot read {path}: {error.strerror or error}") from error
    except (CalamineError, zipfile.BadZipFile) as error:
        raise DivescoreError(f"{path} is not a sound Excel workbook: save it again") from error


def decode(content: bytes) -> str:
    """A file's text, or "" if it holds none."""
    readings = from_bytes(content, cp_isolation=ENCODINGS, threshold=math.inf)
    return str(min(readings, key=lambda each: ENCODINGS.index(each.encoding), default=""))


def _read_text(path: Path) -> Grid | None:
    text = decode(path.read_bytes())
    for delimiter in ",;\t":
        if _has_header(_split(text, delimiter, path, strict=False)):
            return _grid(_split(text, delimiter, path, strict=True), path)
    return None


def _split(text: str, delimiter: str, path: Path, strict: bool) -> Iterator[list[str]]:
    rows = csv.reader(
        io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for row in rows:
            yield row
            line += 1
    except csv.Error as error:
        if strict:
            raise DivescoreError(f'{path}, line {line}: a " is stray or never closed') from error


def read_tabs(path: Path) -> dict[str, list[list[str]]]:
    """The cells of each of a workbook's visible tabs."""
    tabs = {}
    with _reading(path):
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise _too_big(path)
        with CalamineWorkbook.from_path(path) as workbook:
            for tab in workbook.sheets_metadata:
                if tab.visible != SheetVisibleEnum.Visible:
                    continue
                cells = workbook.get_sheet_by_name(tab.name, load_merged_cells=False)
                if cells.end and cells.end[0] > MAX_ROWS + MAX_TITLE_LINES:
                    raise _too_big(path)
                values = cells.to_python(skip_empty_area=False, preserve_errors=True)
                tabs[tab.name] = [[_text(value) for value in row] for row in values]
    return tabs


def _read_workbook(path: Path) -> Grid | None:
    grids = {
        tab: replace(_grid(rows, path), tab=tab)
        for tab, rows in read_tabs(path).items()
        if _has_header(rows)
    }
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
