"""Where output goes, in whole lines and without harm to a file that is already there."""

import codecs
import json
import os
import re
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from errno import EINVAL
from pathlib import Path
from typing import IO, NamedTuple

from rich.console import Console

from divescore.errors import DivescoreError
from divescore.output.formats import csv_line, csv_rows
from divescore.output.saving import Content, Growing, save, save_beside, stamp
from divescore.sheet.grid import MAX_MEGABYTES, decode, read_tabs
from divescore.video.files import VIDEO_SUFFIXES
lazy from divescore.output.workbook import untouched, workbook_bytes

FILE_TABLE_WIDTH = 120
FOREIGN_SUFFIXES = {".xls", ".xlsm", ".ods", ".numbers", ".safetensors", *VIDEO_SUFFIXES}


class Merged(NamedTuple):
    """New output with what it takes over from the old file, and whether that is everything."""

    text: str
    complete: bool
    tab: str = ""  # of the old workbook, if its other tabs are to stay


class Destination:
    """Standard output, or the file at `path`. Making one refuses a file that cannot be written.

    A workbook is given the lines of a CSV.
    """

    def __init__(self, path: Path | None = None, format: str | None = None) -> None:
        self.path = None if path == Path("-") else path
        suffix = self.path.suffix.lower() if self.path else ""
        self.workbook = suffix == ".xlsx"
        usual = "table" if not self.path and sys.stdout.isatty() else "csv"
        self.format = format or ("jsonl" if suffix == ".jsonl" else usual)
        if self.path is None:
            return
        if suffix in FOREIGN_SUFFIXES:
            raise self.refusal(f"divescore writes text and .xlsx, not {self.path.suffix} files")
        if self.workbook and self.format != "csv":
            raise self.refusal(f"a workbook cannot hold --format {self.format}")
        with self._writing():
            if self.path.is_dir():
                raise self.refusal("it is a folder")
            if self.replaces:
                self.path.open("r+b").close()  # Windows locks a file that is open in Excel
            folder = self.path.resolve().parent
            if (self.replaces or not self.path.exists()) and not os.access(folder, os.W_OK):
                fault = "is read-only" if folder.is_dir() else "does not exist"
                raise self.refusal(f"its folder {fault}")

    @property
    def replaces(self) -> bool:
        """Whether there is now a file with something in it."""
        return bool(self.path and self.path.is_file() and stamp(self.path))

    def refusal(self, reason: str) -> DivescoreError:
        return DivescoreError(f"will not write {self.path}: {reason}. Give -o another name")

    def console(self) -> Console:
        """A console that lays out tables for this destination."""
        if self.path is None and not Console().legacy_windows:
            return Console()
        width = FILE_TABLE_WIDTH if self.path else None
        return Console(width=width, color_system=None)

    def old_header(self) -> tuple[str, tuple[str, ...]]:
        """The format and columns of the file being replaced, supposing that divescore wrote it."""
        line = self._old_text().partition("\n")[0]
        if line.startswith("{"):
            with suppress(ValueError):
                return "jsonl", tuple(json.loads(line))
        words = line.translate(str.maketrans(',;"', "   ")).split()
        return "csv" if {",", ";"}.intersection(line) else "table", tuple(words)

    def write(
        self, chunks: Iterable[str], merge: Callable[[], Merged | None] | None = None
    ) -> None:
        """Write each chunk as it comes, to a stream or to a new file. An old file, or one that
        somebody saves meanwhile, is replaced in one step after the last chunk, by `merge` if given.
        """
        path = self.path
        if path is None or (path.exists() and not path.is_file()):
            self._stream(chunks)
            return
        new, growing = not self.replaces, Growing(path)
        streamed = new and not self.workbook
        written: list[str] = []
        try:
            for chunk in chunks:
                streamed = streamed and growing.add(self._encoded(chunk, first=not written))
                written.append(chunk)
        except BaseException:
            if new and written and not streamed:
                self._save("".join(written), merge)
            raise
        if not (streamed and growing.intact):
            self._save("".join(written), merge)

    def _save(self, text: str, merge: Callable[[], Merged | None] | None) -> None:
        path = self.path
        assert path is not None

        def content() -> Content:
            if not self.replaces:
                return Content(self._whole(text), True)
            merged = (merge and merge()) or Merged(text, self._is_within(text))
            if self.workbook and not untouched(path):
                return Content(self._whole(merged.text, merged.tab), False)
            return Content(self._whole(merged.text), merged.complete)

        try:
            with self._writing():
                save(path, content)
        except DivescoreError as error:
            try:
                rescued = save_beside(path, "new", self._whole(text))
            except OSError:
                raise error from None
            raise DivescoreError(f"{error}. This run's output is in {rescued}") from error

    def _whole(self, text: str, tab: str = "") -> bytes:
        if not self.workbook:
            return self._encoded(text, first=True)
        return workbook_bytes(csv_rows(text), self.path if tab else None, tab)

    def _encoded(self, text: str, first: bool) -> bytes:
        # Excel needs the byte-order mark to read accents; a program reading a pipe trips on it.
        mark = codecs.BOM_UTF8 if first and self.format == "csv" else b""
        return mark + text.encode("utf-8", "backslashreplace")

    def _old_text(self) -> str:
        """Or "" if it is too big or too strange to be output."""
        assert self.path is not None
        with suppress(DivescoreError), self._writing():
            if self.workbook:
                tabs = read_tabs(self.path).values()
                return "".join(csv_line(row) for rows in tabs for row in rows)
            if self.path.stat().st_size <= 5 * MAX_MEGABYTES * 10**6:
                return decode(self.path.read_bytes())
        return ""

    def _is_within(self, text: str) -> bool:
        """Whether every line of the old file is among these."""
        old = self._old_text()
        if self.workbook:  # which holds 6.50 as 6.5, and 7.0 as 7
            old, text = (re.sub(r"(?:(\.\d*[1-9])|\.)0+\b", r"\1", each) for each in (old, text))
        return bool(old) and set(old.splitlines()) <= set(text.splitlines())

    def _stream(self, chunks: Iterable[str]) -> None:
        with ExitStack() as stack:
            stream: IO[bytes] | None = None
            for chunk in chunks:
                with self._writing():
                    if stream is None:
                        device = self.path and self.path.open("wb", buffering=0)
                        stream = stack.enter_context(device) if device else sys.stdout.buffer
                    stream.write(self._encoded(chunk, first=_is_empty_file(stream)))
                    stream.flush()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # On Windows a closed pipe is an "invalid argument".
            if isinstance(error, BrokenPipeError) or (not self.path and error.errno == EINVAL):
                raise BrokenPipeError from error
            locked = isinstance(error, PermissionError) and self.path and os.path.lexists(self.path)
            hint = " (is it open in a spreadsheet?)" if locked else ""
            place = self.path or "the output"
            raise DivescoreError(f"cannot write {place}: {error.strerror}{hint}") from error


def _is_empty_file(stream: IO[bytes]) -> bool:
    try:
        status = os.fstat(stream.fileno())
    except OSError:  # a stream in memory
        return False
    return stat.S_ISREG(status.st_mode) and status.st_size == 0
