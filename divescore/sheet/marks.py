"""What a sheet says, and how its marks meet the videos and the dives found in them."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import timedelta
from functools import cache
from pathlib import Path

from divescore.errors import DivescoreError
from divescore.names import name_key
from divescore.rows import Row
from divescore.rules import Dive
from divescore.sheet.matching import Disk, match_files, match_times, path_parts, same_moment
from divescore.video.tags import recorded_at

log = logging.getLogger(__name__)

# Times read off a player are a few seconds loose; dives from one board are further apart.
LOOSE_TIME_S = 5.0


@dataclass(frozen=True)
class Mark:
    """One row of a sheet.

    `dd` and `total` are None unless the sheet gives them. `score` is on the scale of one award.
    A `failed` dive (all zeros) keeps its announced `dive`, but has no score and teaches nothing.
    `extra` holds the other columns by lower-case heading. `recorded` is from divescore's own CSV.
    """

    line: int
    file: str
    entry_s: float | None = None
    diver: str = ""
    day: str = ""
    dive: Dive | None = None
    height_m: float | None = None
    dd: float | None = None
    score: float | None = None
    awards: tuple[float, ...] = ()
    total: float | None = None
    extra: Mapping[str, str] = field(default_factory=dict, hash=False)
    failed: bool = False
    comment: str = ""
    recorded: str = ""

    @property
    def labelled(self) -> bool:
        """Whether a person said anything about the dive."""
        return any((self.diver, self.dive, self.height_m, self.score, self.failed))


@dataclass(frozen=True)
class Sheet:
    path: Path
    marks: tuple[Mark, ...]
    warnings: tuple[str, ...] = ()

    def by_video(self, videos: Sequence[Path]) -> dict[Path, tuple[Mark, ...]]:
        """The marks of each video that the sheet names, in the videos' order.

        Rows that repeat one dive become one mark. Rows for other videos are counted in the log.
        """
        named, mistakes, others = defaultdict(list), [], []
        for mark, found in zip(self.marks, self._videos_meant(videos), strict=True):
            if len(found) == 1:
                named[found[0]].append(mark)
            elif found and mark.labelled:
                several = ", ".join(video.as_posix() for video in found)
                fault = f"matches several videos ({several}): add its folder or extension"
                mistakes.append((mark.line, f"line {mark.line}: {mark.file!r} {fault}"))
            elif mark.labelled or mark.comment:
                others.append(mark)
        for marks in named.values():
            mistakes += contradictions(marks)
        refuse(self.path, mistakes)
        if others:
            rows = f"{len(others)} row{'s' * (len(others) > 1)}"
            first = f"line {others[0].line}: {others[0].file}{', ...' * (len(others) > 1)}"
            log.warning("%s: passed over %s for other videos (%s)", self.path, rows, first)
        return {video: _merge_repeats(named[video]) for video in videos if video in named}

    def _videos_meant(self, videos: Sequence[Path]) -> Iterator[list[Path]]:
        """By name, and by when they were filmed where both the row and the video tell."""
        matches = match_files((mark.file for mark in self.marks), videos, self.path.parent)
        began, on_disk = cache(recorded_at), cache(Disk(self.path.parent).named)
        namesakes = defaultdict(list)
        for video in videos:
            namesakes[path_parts(video.name)[-1]].append(video)

        def agrees(mark: Mark, video: Path, dated: bool = False) -> bool | None:
            start = began(video)
            entry = start and start + timedelta(seconds=min(mark.entry_s or 0, 86_400))
            return same_moment(mark.recorded, entry, dated)

        for mark in self.marks:
            found = matches[mark.file]
            if mark.recorded:
                found = [video for video in found if agrees(mark, video) is not False]
            if mark.recorded and not found and not on_disk(mark.file):  # its folder was renamed
                moved = namesakes[path_parts(mark.file)[-1]]
                found = [video for video in moved if agrees(mark, video, dated=True)]
            yield found


def pair_marks(marks: Sequence[Mark], entry_times_s: Sequence[float]) -> list[Mark | None]:
    """The mark, if any, for each dive found in one video.

    A mark without a time belongs to the video's only dive. Among several dives it gives its
    diver, day and height to all, and its score and dive number to none.
    """
    marks = _merge_repeats(marks)
    timed = match_times([mark.entry_s for mark in marks], entry_times_s, LOOSE_TIME_S)
    paired = [marks[timed[at]] if at in timed else None for at in range(len(entry_times_s))]
    untimed = next((mark for mark in marks if mark.entry_s is None), None)
    if untimed is None:
        return paired
    if paired == [None]:
        return [untimed]
    shared = Mark(
        untimed.line, untimed.file, diver=untimed.diver, day=untimed.day, height_m=untimed.height_m
    )
    return [_fill(mark, shared) if mark else shared for mark in paired]


def unplaced(marks: Sequence[Mark], entry_times_s: Sequence[float]) -> Iterator[str]:
    """Why each of one video's marks that reaches no dive does not."""
    paired = [mark for mark in pair_marks(marks, entry_times_s) if mark]
    placed = {(mark.line, mark.dive, mark.score, mark.failed) for mark in paired}
    for mark in marks:
        said = mark.labelled or mark.comment
        if not said or (mark.line, mark.dive, mark.score, mark.failed) in placed:
            continue
        if mark.entry_s is not None:
            fault = f"has no dive within {LOOSE_TIME_S:g} s of {mark.entry_s:g} s"
        elif len(entry_times_s) > 1:
            fault = f"has {len(entry_times_s)} dives, and the row gives no time"
        else:
            continue
        yield f"line {mark.line}: {mark.file} {fault}, so the mark is not used"


def warn_unplaced(sheet: Path, marks: Mapping[Path, Sequence[Mark]], rows: Iterable[Row]) -> None:
    """Logs each line of the sheet that met none of the dives in these rows."""
    found_s = defaultdict(list)
    for row in rows:
        if row.entry_s is not None:
            found_s[row.file].append(row.entry_s)
    for video, its_marks in marks.items():
        for reason in unplaced(its_marks, found_s[video.as_posix()]):
            log.warning("Warning: %s, %s", sheet, reason)


def contradictions(marks: Iterable[Mark]) -> list[tuple[int, str]]:
    """Where the rows of one video say different things about the same dive, by line."""
    said: dict[tuple[float | None, str, str], tuple[object, int]] = {}
    found = []
    for mark in marks:
        labels = {
            "score": 0 if mark.failed else mark.score,
            "dive number": mark.dive,
            "height": mark.height_m,
            "diver": name_key(mark.diver) or None,
        }
        for label, value in labels.items():
            if value is None:
                continue
            first, line = said.setdefault((mark.entry_s, mark.recorded, label), (value, mark.line))
            if first != value:
                fault = f"gives line {line}'s dive another {label}"
                advice = "delete one, or give each its time"
                found.append((mark.line, f"line {mark.line}: {fault}: {advice}"))
                break
    return found


def refuse(path: Path, mistakes: Sequence[tuple[int, str]]) -> None:
    """Raise one error that lists all the mistakes by line, if there are any."""
    if mistakes:
        count = f"{len(mistakes)} mistake{'s' * (len(mistakes) > 1)}"
        listed = (text for _, text in sorted(mistakes))
        raise DivescoreError("\n  ".join((f"{path} has {count}:", *listed)))


def _merge_repeats(marks: Iterable[Mark]) -> tuple[Mark, ...]:
    merged: dict[float | None, Mark] = {}
    for mark in marks:
        merged[mark.entry_s] = _fill(merged[mark.entry_s], mark) if mark.entry_s in merged else mark
    return tuple(merged.values())


def _fill(mark: Mark, other: Mark) -> Mark:
    """The mark with its blanks taken from the other."""
    blanks = (part.name for part in fields(Mark) if getattr(mark, part.name) in (None, "", ()))
    return replace(mark, **{name: getattr(other, name) for name in blanks})
