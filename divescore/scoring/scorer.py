"""One dive's way from its analysis to its row."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from divescore.analyse.analyser import VideoAnalysis
from divescore.analyse.analysis import Analysis, Evidence
from divescore.analyse.refusals import Refusal
from divescore.rows import Status
from divescore.rules import Dive
from divescore.scoring.announce import Judged, blank_row, failed, scored, unscored
from divescore.scoring.award.assess import Heads
from divescore.scoring.award.assessment import Assessment
from divescore.scoring.award.learned import VenueAward
from divescore.scoring.comment.coach import comment
from divescore.scoring.notes import Note
from divescore.scoring.recognise import Recognition, recognise, table_odds
from divescore.sheet import Mark, pair_marks

Speaker = Callable[[Assessment, float], str]


@dataclass(frozen=True)
class Scorer:
    """The model's heads, with what a venue has added to them."""

    heads: Heads
    venue_award: VenueAward | None = None
    # The chance of each entry of `TABLE` at the venue, if it has learned any.
    venue_chances: Callable[[Evidence], np.ndarray] | None = None
    speak: Speaker | None = None  # in place of the coach's words, where it has any

    def assess(
        self, evidence: Evidence, dive: Dive | None = None, height_m: float | None = None
    ) -> tuple[Recognition, Assessment]:
        """What the dive is, and the model's own opinion of it before the venue's."""
        chances = self.venue_chances(evidence) if self.venue_chances else evidence.table
        if self.heads.familiarity(evidence):
            chances = chances * table_odds(frozenset(self.heads.heights_m))
        measured = evidence.measurements
        clear = math.isfinite(measured.down_s) and not measured.partly_hidden
        seen = recognise(chances, dive, height_m, clear)
        assessment = self.heads.assess(evidence, seen.likeliest_dive, seen.likeliest_height_m)
        return seen, self.venue_award.with_usual(assessment) if self.venue_award else assessment

    def judge_dive(
        self,
        video: Path,
        analysis: Analysis,
        mark: Mark | None = None,
        dive: Dive | None = None,
        height_m: float | None = None,
    ) -> Judged:
        """A mark's dive and height win over those given for all."""
        row = blank_row(video, analysis.entry_s, mark)
        if analysis.refusal or analysis.evidence is None:
            return Judged(video, unscored(row, analysis.refusal or Refusal.FAILED), mark, analysis)
        if mark:
            dive, height_m = mark.dive or dive, mark.height_m or height_m
        seen, assessment = self.assess(analysis.evidence, dive, height_m)
        award = self.venue_award.awards([assessment])[0] if self.venue_award else assessment.award
        doubt = Note.ELSEWHERE if self.venue_award else Note.UNFAMILIAR
        row = scored(row, seen, assessment, award, mark.dd if mark else None, doubt)
        caption = self.speak and self.speak(assessment, award.printed()[0])
        row = replace(row, commentary=caption or comment(assessment))
        if mark and mark.failed:
            row = failed(row)
        return Judged(video, row, mark, analysis, assessment)

    def judge_video(
        self,
        video: VideoAnalysis,
        marks: Sequence[Mark] = (),
        dive: Dive | None = None,
        height_m: float | None = None,
    ) -> Iterator[Judged]:
        """One for each dive, and one more if there is none or the file was not read in full."""
        any_dive = False
        for analysis, mark in with_marks(video, marks):
            any_dive = True
            try:
                judged = self.judge_dive(video.path, analysis, mark, dive, height_m)
            except Exception:  # a fault of ours costs one row, and not the rest of the folder
                judged = self.judge_dive(video.path, replace(analysis, evidence=None), mark)
            yield judged
        if video.fault or not any_dive:
            mark = None if any_dive else pair_marks(marks, [0])[0]
            row = unscored(blank_row(video.path, None, mark), Note.NO_DIVE)
            if video.fault:
                row = replace(row, status=Status.UNREADABLE, note=str(video.fault))
            yield Judged(video.path, row, mark)


def with_marks(
    video: VideoAnalysis, marks: Sequence[Mark]
) -> Iterator[tuple[Analysis, Mark | None]]:
    if not marks:
        return ((found, None) for found in video)
    every = list(video)  # a mark's dive is known only when all of the video's dives are
    whole = [found for found in every if found.entry_s is not None] or every
    their_marks = pair_marks(marks, [found.entry_s or 0 for found in whole])
    by_dive = dict(zip(map(id, whole), their_marks, strict=True))
    return ((found, by_dive.get(id(found))) for found in every)
