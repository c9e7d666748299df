"""Where output goes, in whole lines and without harm to a file that is already there."""

import codecs
import json
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from errno import EINVAL
from pathlib import Path
from typing import IO

from rich.console import Console

from divescore.errors import DivescoreError
from divescore.files import replacing
from divescore.video.files import VIDEO_SUFFIXES

FILE_TABLE_WIDTH = 120
LONGEST_HEADER_BYTES = 65_536
FOREIGN_SUFFIXES = {".xlsx", ".xls", ".ods", ".numbers", ".safetensors", *VIDEO_SUFFIXES}


class Destination:
    """Standard output, or the file at `path`. Making one refuses a file that cannot be written."""

    def __init__(self, path: Path | None = None, format: str | None = None) -> None:
        self.path = None if path == Path("-") else path
        self.replaces = False
        if self.path is None:
            self.format = format or ("table" if sys.stdout.isatty() else "csv")
            return
        self.format = format or ("jsonl" if self.path.suffix.lower() == ".jsonl" else "csv")
        if self.path.suffix.lower() in FOREIGN_SUFFIXES:
            raise self.refusal(f"divescore writes text, not {self.path.suffix} files")
        with self._writing():
            if self.path.is_dir():
                raise self.refusal("it is a folder")
            self.replaces = self.path.is_file() and self.path.stat().st_size > 0
            if self.replaces:
                self.path.open("r+b").close()  # Windows locks a file that is open in Excel
            folder = self.path.resolve().parent
            if (self.replaces or not self.path.exists()) and not os.access(folder, os.W_OK):
                fault = "is read-only" if folder.is_dir() else "does not exist"
                raise self.refusal(f"its folder {fault}")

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
        assert self.path is not None
        with self._writing(), self.path.open("rb") as old:
            line = old.readline(LONGEST_HEADER_BYTES).decode("utf-8-sig", "replace")
        if line.startswith("{"):
            with suppress(ValueError):
                return "jsonl", tuple(json.loads(line))
        return "csv" if "," in line else "table", tuple(line.replace(",", " ").split())

    def write(self, chunks: Iterable[str]) -> None:
        """Write each chunk as it comes. A new file appears with the first; an old one is replaced
        in one step after the last."""
        if self.path and self.replaces:
            self._replace(self.path.resolve(), "".join(chunks))
            return
        with ExitStack() as stack:
            stream: IO[bytes] | None = None
            for chunk in chunks:
                with self._writing():
                    if stream is None:
                        stream = stack.enter_context(self._open())
                    self._put(stream, chunk)

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        if self.path is None:
            yield sys.stdout.buffer
            return
        stream = self.path.open("wb")
        try:
            yield stream
        finally:
            with self._writing():
                stream.close()

    def _replace(self, target: Path, text: str) -> None:
        with self._writing(), replacing(target) as draft, draft.open("wb") as stream:
            self._put(stream, text)

    def _put(self, stream: IO[bytes], text: str) -> None:
        # Excel needs the byte-order mark to read accents; a program reading a pipe trips on it.
        mark = codecs.BOM_UTF8 if self.format == "csv" and _is_empty_file(stream) else b""
        stream.write(mark + text.encode("utf-8", "backslashreplace"))
        stream.flush()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # On Windows a closed pipe is an "invalid argument".
            if isinstance(error, BrokenPipeError) or (not self.path and error.errno == EINVAL):
                raise BrokenPipeError from error
            locked = isinstance(error, PermissionError) and self.replaces
            hint = " (is it open in a spreadsheet?)" if locked else ""
            place = self.path or "the output"
            raise DivescoreError(f"cannot write {place}: {error.strerror}{hint}") from error


def _is_empty_file(stream: IO[bytes]) -> bool:
    try:
        status = os.fstat(stream.fileno())
    except OSError:  # a stream in memory
        return False
    return stat.S_ISREG(status.st_mode) and status.st_size == 0
