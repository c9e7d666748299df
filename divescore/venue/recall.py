"""A video's dives, met with those that the venue knows. Nothing is written."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from divescore.analyse.analyser import Analyser, Progress, VideoAnalysis
from divescore.analyse.analysis import Analysis
from divescore.analyse.deduplicate import SAME_DIVE_S
from divescore.rows import Status
from divescore.rules import Dive
from divescore.scoring.announce import Judged
from divescore.scoring.scorer import Scorer, with_marks
from divescore.sheet import Mark
from divescore.sheet.matching import match_times
from divescore.venue.analyses import stored_analyses
from divescore.venue.dives import KnownDive, recorded
from divescore.venue.identity import video_id
from divescore.venue.store import Venue
from divescore.video.tags import recorded_at

USUAL_FLIGHT_S = 1.5
UNFOLLOWED = "a person saw this dive, but its flight could not be followed"


@dataclass(frozen=True)
class Met:
    analysis: Analysis
    known: KnownDive | None = None
    added: bool = False  # the search of the video did not find it

    @property
    def is_dive(self) -> bool:
        return not (self.known and self.known.said.not_a_dive)


@dataclass
class Recalled(VideoAnalysis):
    """Its dives are those that were found or added, less those marked as not a dive."""

    video_id: str | None = None
    met: list[Met] = field(default_factory=list)

    def __iter__(self) -> Iterator[Analysis]:
        return (each.analysis for each in self.met if each.is_dive)

    def paired(self, typed: Sequence[Mark]) -> Iterator[tuple[Met, Mark | None]]:
        """Each dive with its row of a sheet."""
        dives = (each for each in self.met if each.is_dive)
        return zip(dives, (mark for _, mark in with_marks(self, typed)), strict=True)

    def marks(self, typed: Sequence[Mark]) -> Sequence[Mark]:
        """The venue's marks and a sheet's together, each at its dive's exact time."""
        if not any(each.known for each in self.met):
            return typed
        return [
            replace(mark, entry_s=each.analysis.entry_s)
            for each, row in self.paired(typed)
            if (mark := each.known.mark(row) if each.known else row)
        ]


def unfollowed(entry_s: float) -> Analysis:
    """A dive of which only the time is known."""
    return Analysis(max(entry_s - USUAL_FLIGHT_S, 0), entry_s, np.full(2, np.nan), math.nan, 0.0)


def explained(judged: Judged) -> Judged:
    """The scorer takes a dive with no evidence for a fault of its own."""
    found = judged.analysis
    if found and math.isnan(found.px_per_m) and not found.evidence:
        return replace(judged, row=replace(judged.row, status=Status.UNJUDGED, note=UNFOLLOWED))
    return judged


def match_dives(known: Sequence[KnownDive], found: Sequence[Analysis]) -> dict[int, KnownDive]:
    """The known dive that each found one is, by its place in `found`."""
    times_s = [dive.entry_s for dive in known], [dive.entry_s for dive in found]
    return {place: known[at] for place, at in match_times(*times_s, SAME_DIVE_S).items()}


def known_in(venue: Venue, identity: str | None) -> list[KnownDive]:
    with venue.reading() as tables:
        return tables.in_video(identity) if identity else []


def recall(analyser: Analyser, venue: Venue | None, video: VideoAnalysis) -> Recalled:
    """Waits for all of the video's dives."""
    found, identity = list(video), video_id(video.path)
    known = known_in(venue, identity) if venue else []
    matched = match_dives(known, found)
    met = [Met(analysis, matched.get(place)) for place, analysis in enumerate(found)]
    if venue:
        seen = {dive.id for dive in matched.values()}
        met += missed(analyser, venue, video.path, [d for d in known if d.id not in seen])
    met.sort(key=lambda each: math.inf if each.analysis.entry_s is None else each.analysis.entry_s)
    return Recalled(video.path, video.fault, video_id=identity, met=met)


def missed(analyser: Analyser, venue: Venue, video: Path, known: Sequence[KnownDive]) -> list[Met]:
    """Those of these dives that a person vouched for, although the search did not find them."""
    vouched = [
        dive
        for dive in known
        if (dive.added or dive.said.marked or dive.said.dive or dive.said.comment)
        and not dive.said.not_a_dive
    ]
    with venue.reading() as tables:
        stored = stored_analyses(tables, vouched, analyser.model_id)
    met = []
    for dive in vouched:
        analysis = stored.get(dive.id)
        if not (analysis and dive.added and dive.model_id == analyser.model_id):
            again = analyser.analyse_at(video, dive.entry_s)
            if again and match_dives([dive], [again]):
                analysis = again
        met.append(Met(analysis or unfollowed(dive.entry_s), dive, True))
    return met


def recall_all(
    analyser: Analyser, venue: Venue | None, videos: Sequence[Path], progress: Progress | None
) -> Iterator[Recalled]:
    with closing(analyser.analyse(videos, progress)) as analysed:
        for video in analysed:
            yield recall(analyser, venue, video)


def judge_video(
    analyser: Analyser,
    scorer: Scorer,
    venue: Venue | None,
    video: VideoAnalysis,
    typed: Sequence[Mark],
    dive: Dive | None,
    height_m: float | None,
) -> Iterator[Judged]:
    """The scorer's rows, with their dates and with whatever the venue knows of their dives."""
    if venue and known_in(venue, video_id(video.path)):  # else each row comes as it is found
        video = recall(analyser, venue, video)
        typed = video.marks(typed)
    began = cache(partial(recorded_at, video.path))
    for judged in map(explained, scorer.judge_video(video, typed, dive, height_m)):
        row, mark = judged.row, judged.mark or Mark(0, "")
        when = recorded(began(), row.entry_s, mark.day) if judged.analysis else ""
        yield replace(judged, row=replace(row, recorded=when))
