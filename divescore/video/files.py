"""Which files to read, in which order, and why one cannot be opened."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from divescore.errors import DivescoreError
from divescore.video.faults import Fault

VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".qt", ".3gp", ".3g2", ".f4v"}
    | {".mkv", ".webm", ".avi", ".divx", ".wmv", ".asf", ".flv", ".ogv", ".mxf", ".dv"}
    | {".mts", ".m2ts", ".m2t", ".ts", ".mpg", ".mpeg", ".m2v", ".vob", ".mod", ".tod"}
    | {".h264", ".264", ".h265", ".265", ".hevc"}
)
# What cameras and systems leave beside videos, and the sheets and pages that go with them.
SIDECAR_SUFFIXES = frozenset(
    {".aae", ".thm", ".lrv", ".lrf", ".xmp", ".xml", ".srt", ".moi", ".modd", ".moff"}
    | {".cpi", ".bdm", ".mpl", ".db", ".ini", ".json", ".jsonl", ".csv", ".xlsx", ".html"}
)
REPORT_MEDIA = "divescore-media"  # a report's clips are copies of dives, and not to be scored again
# Folders that systems fill with copies and previews, without hiding them behind a dot.
SYSTEM_FOLDERS = frozenset({"__MACOSX", "$RECYCLE.BIN", "System Volume Information", "@eaDir"})


class UnreadableVideo(DivescoreError):
    """A file gives no pictures. The message says why, without naming the file."""


def list_videos(paths: Iterable[Path], passed_over: list[Path] | None = None) -> list[Path]:
    """The named files and the videos under the named folders, each once, in natural order.

    A folder that cannot be listed stays as an entry, so that opening it gives the reason.
    The folders' other files are added to `passed_over`, unless they are hidden or sidecars.
    """
    seen: set[str] = set()
    others: list[Path] = []
    videos = [*_walk(path, seen, others) for path in paths]
    if passed_over is not None:
        passed_over += [other for other in others if os.path.realpath(other) not in seen]
    return videos


def check_readable(path: Path) -> None:
    """Raise UnreadableVideo unless `path` is an ordinary file that can be read and has content."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            next(path.iterdir(), None)
            raise UnreadableVideo(Fault.FOLDER)
        if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
            raise UnreadableVideo(Fault.NOT_ORDINARY)
        if status.st_size == 0:
            raise UnreadableVideo(Fault.EMPTY)
        path.open("rb").close()
    except FileNotFoundError:
        raise UnreadableVideo(Fault.MISSING) from None
    except PermissionError:
        raise UnreadableVideo(Fault.FORBIDDEN) from None
    except OSError as error:
        raise UnreadableVideo(Fault.UNOPENED.format(error.strerror)) from None


def _walk(path: Path, seen: set[str], others: list[Path]) -> Iterator[Path]:
    target = os.path.realpath(path)
    if target in seen:
        return
    seen.add(target)
    try:
        children = sorted(path.iterdir(), key=_natural_key)
    except OSError:  # a file, or a folder that cannot be listed
        yield path
        return
    for child in children:
        if child.name.startswith(".") or child.name in (REPORT_MEDIA, *SYSTEM_FOLDERS):
            continue
        # Unlike Path.is_dir, this does not raise in a folder that may be listed but not entered.
        if child.suffix.lower() in VIDEO_SUFFIXES or os.path.isdir(child):  # noqa: PTH112
            yield from _walk(child, seen, others)
        elif child.suffix.lower() not in SIDECAR_SUFFIXES:
            others.append(child)


def _natural_key(path: Path) -> tuple[list[int | str], str]:
    parts = re.split(r"(\d+)", path.stem.casefold())
    return [int(part) if part.isdecimal() else part for part in parts], path.name
