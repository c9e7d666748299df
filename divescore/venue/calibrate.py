"""Takes a sheet's marks into a venue, and fits the venue to all that it holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from divescore.analyse.analyser import Analyser, Progress
from divescore.analyse.refusals import Refusal
from divescore.errors import DivescoreError
from divescore.scoring.scorer import Scorer
from divescore.sheet import Mark
from divescore.venue.dives import KnownDive, Said
from divescore.venue.fit import FEWEST_MARKS, Learned
from divescore.venue.location import open_venue, venue_exists
from divescore.venue.recall import UNFOLLOWED, Met, Recalled, recall_all
from divescore.venue.record import record
from divescore.venue.refit import refresh, settle, stale_videos, teaching
from divescore.venue.store import Venue

Marks = Mapping[Path, Sequence[Mark]]
Paired = list[tuple[Met, Mark | None]]


@dataclass(frozen=True)
class Calibration:
    venue: Venue
    learned: Learned
    unused: tuple[str, ...]  # the marks that taught nothing, each with the reason
    corrected: int  # marks in use that the sheet changed, which count whether or not it helps
    numbers: int  # dives whose numbers the coach has given


def calibrate(
    analyser: Analyser,
    scorer: Scorer,
    name: str | Path,
    videos: Sequence[Path] = (),
    marks: Marks | None = None,
    progress: Progress | None = None,
) -> Calibration:
    """Takes in the videos that `marks` names, or without a sheet all of them. If there is too
    little to learn from, nothing is written."""
    venue = open_venue(name) if marks is None or venue_exists(name) else None
    known = teaching(venue) if venue else []
    offered = [Said().with_mark(mark) for its in (marks or {}).values() for mark in its]
    _check_count([*(dive.said for dive in known), *offered], [])
    venue = venue and open_venue(name, write=True)

    read = recall_all(analyser, venue, videos if marks is None else list(marks), progress)
    seen = [(video, list(video.paired((marks or {}).get(video.path, ())))) for video in read]
    unused = [
        reason
        for video, paired in seen
        for reason in _unused(video, paired, (marks or {}).get(video.path, ()))
    ]
    _check_count(_after(known, [pair for _, paired in seen for pair in paired]), unused)

    venue, corrected, taken = open_venue(name, write=True), 0, set[int]()
    with venue.writing() as tables:
        for video, paired in seen:
            ids = record(tables, video, analyser.model_id)
            taken.update(ids.values())
            for met, mark in paired:
                if mark and (dive := tables.dive(ids.get(id(met), 0))):
                    said = dive.said.with_mark(mark)
                    corrected += dive.fitted and said.score != dive.said.score
                    if said != dive.said:
                        tables.say(dive.id, said)
    stale = stale_videos(teaching(venue), analyser.model_id, videos)
    refresh(analyser, venue, list(stale.values()), progress)
    learned, known = settle(scorer, venue, analyser.model_id, taken), teaching(venue)
    usable = {dive.id for dive, _ in learned.scored}
    if lost := sum(
        dive.said.score is not None and dive.id not in usable and dive.model_id != analyser.model_id
        for dive in known
    ):
        unused.append(f"{lost} earlier marks are kept but not used: their videos are not here")
    numbers = sum(bool(dive.said.dive) for dive in known)
    return Calibration(venue, learned, tuple(unused), corrected, numbers)


def _refusal(met: Met) -> Refusal | str | None:
    return met.analysis.refusal or (None if met.analysis.evidence else UNFOLLOWED)


def _after(known: Sequence[KnownDive], paired: Paired) -> list[Said]:
    """What will have been said of each dive that can be learned from."""
    said: dict[object, Said] = {dive.id: dive.said for dive in known}
    for met, mark in paired:
        if mark and not _refusal(met):
            before = met.known.said if met.known else Said()
            said[met.known.id if met.known else object()] = before.with_mark(mark)
    return list(said.values())


def _unused(video: Recalled, paired: Paired, marks: Sequence[Mark]) -> list[str]:
    reasons = {
        mark.line: _refusal(met) for met, mark in paired if mark and (mark.score or mark.dive)
    }
    unused = []
    for mark in marks:
        missing = video.fault or (
            "no dive was found at that time"
            if mark.entry_s
            else "give its time, as the video does not hold just one dive"
        )
        reason = "a failed dive teaches nothing" if mark.failed else reasons.get(mark.line, missing)
        if reason and (mark.score or mark.dive):
            unused.append(f"line {mark.line} ({video.path.name}): {reason}")
    return unused


def _check_count(said: Sequence[Said], unused: Sequence[str]) -> None:
    scores = sum(each.teaches and each.score is not None for each in said)
    numbers = sum(each.teaches and bool(each.dive) for each in said)
    if max(scores, numbers) < FEWEST_MARKS:
        advice = f"calibration needs at least {FEWEST_MARKS}, and about 30 is good"
        raise DivescoreError(
            "\n  ".join((f"only {scores} dives have a usable score: {advice}", *unused))
        )
