"""Rows as an Excel workbook, which opens in columns whatever the country's decimal mark."""

import io
import re
import warnings
import zipfile
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from openpyxl import Workbook, load_workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.writer.excel import ExcelWriter

from divescore.sheet.cells import guard

TEXT_COLUMNS = ("file", "diver", "day", "recorded", "coach_comment")
WIDTHS = (8, 40)  # in characters
AUTHOR = "divescore"
NEVER = datetime(2000, 1, 1)  # as the time of modification, which any spreadsheet replaces


def workbook_bytes(rows: Sequence[Sequence[str]], old: Path | None = None, tab: str = "") -> bytes:
    """The first row is the header. Of the tabs of `old`, all but `tab` are kept."""
    if old:
        with warnings.catch_warnings(action="ignore"):  # of what only the backup will hold
            book = load_workbook(old, keep_links=False)
    else:
        book = Workbook()
        book.properties.creator = AUTHOR
        book.properties.modified = NEVER
        tab = book.sheetnames[0]
    place = book.sheetnames.index(tab)
    del book[tab]
    sheet = book.create_sheet(tab if old else AUTHOR, place)
    as_text = {at for at, heading in enumerate(rows[0]) if heading in TEXT_COLUMNS}
    for line, row in enumerate(rows, 1):
        for at, text in enumerate(row):
            if text:
                _fill(sheet.cell(line, at + 1), text, at in as_text)
    for at, column in enumerate(zip(*rows, strict=False), 1):
        width = min(max(WIDTHS[0], *map(len, column)) + 2, WIDTHS[1])
        sheet.column_dimensions[get_column_letter(at)].width = width
        sheet.cell(1, at).font = Font(bold=True)
    sheet.freeze_panes = "B2"
    content = io.BytesIO()
    # Workbook.save would stamp the time of modification, which `untouched` goes by.
    ExcelWriter(book, zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED)).save()
    return content.getvalue()


def untouched(path: Path) -> bool:
    """Whether no other program has saved it, so that it has no colours, formulas or charts."""
    with zipfile.ZipFile(path) as archive:
        part = "docProps/core.xml"
        facts = archive.read(part).decode(errors="replace") if part in archive.namelist() else ""
    return f">{NEVER.isoformat()}" in facts


def _fill(cell: Cell, text: str, as_text: bool) -> None:
    if not as_text and re.fullmatch(r"-?(0|[1-9][0-9]{0,8})(\.[0-9]{1,6})?", text):
        cell.value = float(text)
        return
    text = ILLEGAL_CHARACTERS_RE.sub(" ", text.encode("utf-8", "backslashreplace").decode())
    text = re.sub("[\ufffe\uffff]", " ", text)
    cell.value = guard(text) if text.startswith("'") else text  # reading drops such a '
    cell.data_type = "s"  # never a formula
    cell.quotePrefix = guard(text) != text  # nor once the cell has been edited
