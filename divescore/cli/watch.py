"""One line of progress on standard error, in files and in video time, on a terminal only."""

import sys
from collections.abc import Generator, Iterator, Sequence
from datetime import timedelta
from pathlib import Path
from threading import Lock
from types import TracebackType

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from divescore.rows import Row, Status


class Watch:
    """Follows a run over some videos: give `reading` to the judge, and its rows to `rows`."""

    def __init__(self, videos: Sequence[Path]) -> None:
        self.unreadable: list[Row] = []
        self._files = len(videos)
        self._done: set[str] = set()
        self._read_s: dict[str, float] = {}
        self._shares: dict[str, float] = {}
        self._lock = Lock()
        self._source: Iterator[Row] | None = None
        self._shown = sys.stderr.isatty()
        self._bar = Progress(
            BarColumn(),
            TextColumn("{task.description}"),
            TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("", total=self._files)
        self._update()

    def __enter__(self) -> Watch:
        if self._shown:
            self._bar.start()
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self._shown:
            self._bar.stop()
        if isinstance(self._source, Generator):
            self._source.close()  # stops the judge's workers if the run ends early

    def reading(self, video: Path, read_s: float, duration_s: float | None) -> None:
        """Note how far into a video the judge has read. Any thread may call this."""
        with self._lock:
            file = video.as_posix()
            self._read_s[file] = max(read_s, self._read_s.get(file, 0))
            if duration_s and file not in self._done:
                self._shares[file] = min(1, self._read_s[file] / duration_s)
            self._update()

    def rows(self, rows: Iterator[Row]) -> Iterator[Row]:
        """Pass the rows on, clearing the line while each may be printed on the same screen."""
        self._source = rows
        same_screen = self._shown and sys.stdout.isatty()
        for row in rows:
            if row.status == Status.UNREADABLE:
                self.unreadable.append(row)
            with self._lock:
                self._done.add(row.file)
                self._shares.pop(row.file, None)
                self._update()
            if same_screen:
                self._bar.stop()
            yield row
            if same_screen:
                self._bar.start()

    def _update(self) -> None:
        if self._shown:
            read = timedelta(seconds=round(sum(self._read_s.values())))
            self._bar.update(
                self._task,
                completed=len(self._done) + sum(self._shares.values()),
                description=f"{len(self._done)}/{self._files} files, {read} of video in",
            )
