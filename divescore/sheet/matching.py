"""Which video a typed name means, and which dive a typed time means.

Phones reuse their names, so monday/IMG_0001 must never be taken for thursday/IMG_0001.
"""

import filecmp
import os
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from divescore.sheet.cells import possible_days
from divescore.video.files import VIDEO_SUFFIXES

# `recorded` is cut to whole seconds, and two runs may place an entry a little differently.
SAME_MOMENT_S = 2


class _Fit(NamedTuple):
    """How well a name fits a video. The greater fit wins."""

    folders: int
    same_name: bool
    verbatim: bool


def path_parts(name: str) -> tuple[str, ...]:
    """Folders and file name, whatever the case, the slashes or the kind of accent or space."""
    parts = re.split(r"[\\/]", unicodedata.normalize("NFKC", name).casefold())
    return tuple(part for part in parts if part not in ("", ".", "..")) or ("",)


class Disk:
    """The videos that exist where a sheet's names point, from its folder or the current one."""

    def __init__(self, folder: Path) -> None:
        self._folders = dict.fromkeys((Path(), folder))
        self._listed = cache(_videos_by_stem)

    def named(self, name: str) -> set[str]:
        """Their real paths."""
        (within, _, file), last = name.replace("\\", "/").rpartition("/"), path_parts(name)[-1]
        found = [
            video
            for folder in self._folders
            for video in self._listed(folder, within).get(_stem(last), ())
        ]
        exact = [video for video in found if video.name == file]
        alike = [video for video in found if path_parts(video.name) == (last,)]
        return set(map(os.path.realpath, exact or alike or found))


def _videos_by_stem(folder: Path, within: str) -> dict[str, list[Path]]:
    found = defaultdict(list)
    with suppress(OSError, ValueError):
        for file in (folder / within).iterdir():
            if file.suffix.lower() in VIDEO_SUFFIXES:
                found[_stem(path_parts(file.name)[-1])].append(file)
    return found


def match_files(
    names: Iterable[str], videos: Sequence[Path], folder: Path
) -> dict[str, list[Path]]:
    """The videos that fit each name best: one if all is well, else none or several.

    `folder` is the sheet's. A name that points to a file on disk means that file, or else a copy.
    """
    by_stem, disk = defaultdict(list), Disk(folder)
    for video in dict.fromkeys(videos):
        parts = path_parts(os.path.normpath(video.absolute()))
        by_stem[_stem(parts[-1])].append((video, parts, os.path.realpath(video)))

    fits: dict[str, dict[Path, _Fit]] = {}
    named_in_full = set()
    for name in set(names):
        typed, fits[name] = path_parts(name), {}
        namesakes = by_stem[_stem(typed[-1])]
        on_disk = disk.named(name) if namesakes else set()
        if on_disk and not any(real in on_disk for *_, real in namesakes):
            on_disk = {real for *_, real in namesakes if _is_copy(real, on_disk)} or on_disk
        for video, parts, real in namesakes:
            if real in on_disk if on_disk else _in_folders(name, typed, parts):
                pairs = zip(typed[-2::-1], parts[-2::-1], strict=False)
                shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
                fits[name][video] = _Fit(shared, typed[-1] == parts[-1], name == video.as_posix())
                if typed[-1] == parts[-1]:
                    named_in_full.add(video)

    def best(name: str) -> list[Path]:
        # a.mp4 may mean a.mov, a converted copy, unless a row names that too.
        taken = named_in_full if _extension(path_parts(name)[-1]) else set()
        top = max(fits[name].values(), default=None)
        return [
            video
            for video, fit in fits[name].items()
            if fit == top and (fit.same_name or video not in taken)
        ]

    return {name: best(name) for name in fits}


def _is_copy(file: str, originals: Iterable[str]) -> bool:
    with suppress(OSError):
        return any(filecmp.cmp(file, original, shallow=False) for original in originals)
    return False


def _in_folders(name: str, typed: Sequence[str], parts: Sequence[str]) -> bool:
    """Whether the video lies in every folder that the name gives."""
    if (
        re.match(r"([a-zA-Z]:)?[\\/]", name) and typed[0] != parts[0]
    ):  # written on another machine or drive
        return typed[-2:-1] == parts[-2:-1]
    outwards = reversed(parts[:-1])
    return all(folder in outwards for folder in reversed(typed[:-1]))


def same_moment(cell: str, moment: datetime | None, dated: bool = False) -> bool | None:
    """Whether a `recorded` cell names this moment, or None where that cannot be told.

    A spreadsheet may have reordered the date and dropped the seconds. A sheet's day may have
    replaced the date, so a time that agrees to the second is enough unless `dated`.
    """
    clock = re.search(r"(\d\d?):(\d\d)(?::(\d\d))?\s*(?:([ap])\.?m)?", cell.lower())
    if not (clock and moment and (days := possible_days(cell))):
        return None
    hours, minutes, seconds = (int(part or 0) for part in clock.groups()[:3])
    hours = hours % 12 + 12 * (clock[4] == "p") if clock[4] else hours
    since_midnight = timedelta(hours=hours, minutes=minutes, seconds=seconds)
    gaps_s = [
        abs(datetime(day.year, day.month, day.day) + since_midnight - moment).total_seconds()
        for day in (days if dated or not seconds else {*days, moment.date()})
    ]
    if min(gaps_s) <= SAME_MOMENT_S + (0 if seconds else 60):
        return True
    # A tag in UTC reads whole quarters of an hour differently in another time zone.
    zoned = min(gaps_s) < 86_400 and (min(gaps_s) + SAME_MOMENT_S) % 900 <= 2 * SAME_MOMENT_S
    return None if zoned and seconds else False


def match_times(
    typed_s: Sequence[float | None], found_s: Sequence[float | None], within_s: float
) -> dict[int, int]:
    """For each found time, the index of its typed time: one to one, the closest pairs first."""
    typed = sorted((time_s, at) for at, time_s in enumerate(typed_s) if time_s is not None)
    times_s = [time_s for time_s, _ in typed]
    gaps = sorted(
        (abs(time_s - found), at_found, at_typed)
        for at_found, found in enumerate(found_s)
        if found is not None
        for time_s, at_typed in typed[
            bisect_left(times_s, found - within_s) : bisect_right(times_s, found + within_s)
        ]
    )
    pairs: dict[int, int] = {}
    taken = set()
    for _, at_found, at_typed in gaps:
        if at_found not in pairs and at_typed not in taken:
            pairs[at_found] = at_typed
            taken.add(at_typed)
    return pairs


def _extension(name: str) -> str:
    match = re.search(r"\.(?!\d+m?$)[a-z0-9]{2,4}$", name)
    return match[0] if match else ""


def _stem(name: str) -> str:
    stem = name.removesuffix(_extension(name))
    return stem.lstrip("0") if stem.isdigit() else stem  # a spreadsheet turns 002 into 2
