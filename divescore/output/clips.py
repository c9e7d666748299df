"""A folder of clips, with one for each dive. A clip is known by a tag in it, not by its name."""

import math
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from enum import StrEnum
from itertools import count
from pathlib import Path
from typing import NamedTuple

from divescore.analyse.analysis import Analysis
from divescore.analyse.deduplicate import SAME_DIVE_S
from divescore.errors import DivescoreError
from divescore.files import replacing, writing_in
from divescore.names import name_key
from divescore.output.clip_names import CLIP_NAME, clip_stem, folder_name
from divescore.output.clip_tags import TAG, clip_tag
from divescore.scoring.announce import Judged
from divescore.sheet.matching import match_times
from divescore.venue.identity import video_id
from divescore.video.cutting import write_clip
from divescore.video.faults import Fault
from divescore.video.files import UnreadableVideo
from divescore.video.stretches import Source

# In real seconds. Four steps, a hurdle and the press take about four; a splash falls within two.
APPROACH_S, SETTLING_S = 4.5, 2.5
LONGEST_FLIGHT_S = 2.0
# Two dives that enter this near are from one board, so neither starts before the other is over.
SAME_BOARD_M, APART_S = 2.0, 0.8


class Outcome(StrEnum):
    CUT = "cut"
    THERE = "already there"
    RENAMED = "renamed"


class Clip(NamedTuple):
    path: Path
    outcome: Outcome


class ClipFolder:
    """Making one refuses, before any work, a folder that cannot be written."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._known: dict[str, dict[float, list[Path]]] = defaultdict(lambda: defaultdict(list))
        with writing_in(self.path):
            nearest = next(each for each in (path, *path.absolute().parents) if each.exists())
            if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
                fault = "is read-only" if nearest.is_dir() else "is not a folder"
                raise DivescoreError(f"will not write clips in {path}: {nearest} {fault}")
            for file in sorted(path.rglob("*.mp4")):
                if tag := clip_tag(file):
                    self._known[tag[0]][tag[1]].append(file)

    def add(self, dives: Sequence[Judged], diver: str | None = None) -> Iterator[Clip]:
        """The clips of one video's dives, or of `diver`'s. Raises UnreadableVideo.

        Anyone's clip that was filed under a name since corrected is renamed.
        """
        found = sorted(((d, d.analysis) for d in dives if d.analysis), key=lambda d: d[1].takeoff_s)
        if not found:
            return
        video, analyses = dives[0].video, [analysis for _, analysis in found]
        if (identity := video_id(video)) is None:
            raise UnreadableVideo(Fault.MISSING)
        known = self._known[identity]
        known_s, times_s = list(known), list(map(_end_s, analyses))
        cut_before = match_times(known_s, times_s, SAME_DIVE_S)
        spans = [span_s(analyses, at) for at in range(len(analyses))]
        with ExitStack() as stack, writing_in(self.path):
            source = None
            for at in sorted(range(len(found)), key=spans.__getitem__):
                dive = found[at][0]
                wanted = diver is None or name_key(diver) == name_key(dive.row.diver)
                if at in cut_before:
                    clip = self._refiled(dive, known[known_s[cut_before[at]]])
                    yield from [clip] * (wanted or clip.outcome == Outcome.RENAMED)
                elif wanted:
                    source = source or stack.enter_context(closing(Source(video)))
                    if (stretch := source.stretch(*spans[at])) is None:
                        raise UnreadableVideo(Fault.DAMAGED.format(spans[at][0]))
                    hidden_from_s = _others_took_off_s(found[:at], dive, stretch.start_s)
                    path, tag = self._free_path(dive), TAG.format(identity, times_s[at])
                    with replacing(path) as draft:
                        write_clip(source, stretch, draft, tag, hidden_from_s)
                        path.touch(exist_ok=False)
                    known[round(times_s[at], 2)].append(path)
                    yield Clip(path, Outcome.CUT)

    def _refiled(self, dive: Judged, copies: list[Path]) -> Clip:
        """Only a person's word renames a clip, and never one that a person has renamed."""
        row, old = dive.row, copies[0]
        named = CLIP_NAME.fullmatch(old.name)
        if len(copies) > 1 or not named or old.parent.parent != self.path:
            return Clip(old, Outcome.THERE)
        folder = self._folder(row.diver) if row.diver else old.parent
        told = row.coach_dive or row.coach_height_m or (dive.mark and dive.mark.day)
        stem = clip_stem(row) if told else named[1]
        if (folder, stem) == (old.parent, named[1]):
            return Clip(old, Outcome.THERE)
        copies[0] = old.rename(_free_name(folder, stem))
        with suppress(OSError):
            old.parent.rmdir()  # if it is now empty
        return Clip(copies[0], Outcome.RENAMED)

    def _free_path(self, dive: Judged) -> Path:
        return _free_name(self._folder(dive.row.diver), clip_stem(dive.row))

    def _folder(self, diver: str) -> Path:
        """The one that is there in any spelling. A link could lead outside, and is not used."""
        there = {name_key(each.name): each for each in sorted(self.path.glob("*"))}
        for name in (folder_name(diver), folder_name(diver, taken=True)):
            folder = there.get(name_key(name), self.path / name)
            if not os.path.lexists(folder) or (folder.is_dir() and not folder.is_symlink()):
                return folder
        raise DivescoreError(f"will not write clips in {folder}: it is not a plain folder")


def _free_name(folder: Path, stem: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    paths = (folder / f"{stem}_{number:02}.mp4" for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))


def _others_took_off_s(
    earlier: Sequence[tuple[Judged, Analysis]], dive: Judged, start_s: float
) -> float:
    """When another diver last did, before the clip. One that is sent must not hide their dive."""
    for other, found in reversed(earlier) if dive.row.diver else ():
        if found.takeoff_s < start_s and name_key(other.row.diver) != name_key(dive.row.diver):
            return found.takeoff_s
    return -math.inf


def span_s(dives: Sequence[Analysis], at: int) -> tuple[float, float]:
    """From before the approach until the splash has settled, for one of a video's dives."""
    dive = dives[at]
    slowdown = dive.geometry.slowdown if dive.geometry else 1
    from_s, to_s = dive.takeoff_s - APPROACH_S * slowdown, _end_s(dive) + SETTLING_S * slowdown
    if at and _in_turn(dives[at - 1], dive):
        from_s = max(from_s, min(_end_s(dives[at - 1]) + APART_S, dive.takeoff_s - APART_S))
    if at + 1 < len(dives) and _in_turn(dive, dives[at + 1]):
        to_s = min(to_s, max(dives[at + 1].takeoff_s - APART_S, _end_s(dive) + APART_S))
    return max(from_s, 0), to_s


def _in_turn(first: Analysis, second: Analysis) -> bool:
    elsewhere = math.dist(first.place_px, second.place_px) > SAME_BOARD_M * first.px_per_m
    return _end_s(first) < second.takeoff_s and not elsewhere


def _end_s(dive: Analysis) -> float:
    return dive.takeoff_s + LONGEST_FLIGHT_S if dive.entry_s is None else dive.entry_s
