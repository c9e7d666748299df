"""A judged dive as its row."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from divescore import rules
from divescore.analyse.analysis import Analysis
from divescore.analyse.refusals import Refusal
from divescore.rows import Row, Status, join_notes
from divescore.scoring.award.assessment import Assessment, Award
from divescore.scoring.notes import Note
from divescore.scoring.recognise import Recognition
from divescore.sheet import Mark

_STATUSES: dict[str, Status] = {
    Note.NO_DIVE: Status.NO_DIVE,
    Refusal.ENDS_IN_AIR: Status.INCOMPLETE,
    Refusal.FAILED: Status.UNREADABLE,
}


@dataclass(frozen=True)
class Judged:
    """A row, with what lay behind it."""

    video: Path
    row: Row
    mark: Mark | None = None
    analysis: Analysis | None = None  # if a dive was found
    assessment: Assessment | None = None  # if it was scored


def blank_row(video: Path, entry_s: float | None, mark: Mark | None) -> Row:
    """Where the dive is, and what a person said of it."""
    row = Row(video.as_posix(), entry_s and round(entry_s, 2))
    if mark is None:
        return row
    return replace(
        row,
        diver=mark.diver,
        coach_score=0.0 if mark.failed else mark.score,
        coach_dive=mark.dive.number if mark.dive else "",
        coach_height_m=mark.height_m,
        coach_comment=mark.comment,
    )


def unscored(row: Row, reason: Note | Refusal) -> Row:
    return replace(row, status=_STATUSES.get(reason, Status.UNJUDGED), note=str(reason))


def _rounded(value: float, step: float) -> float | None:
    return round(round(value / step) * step, 2) if math.isfinite(value) else None


def scored(
    row: Row, seen: Recognition, dive: Assessment, award: Award, dd: float | None, doubt: Note
) -> Row:
    """`dd` is a sheet's, and wins over the table. `doubt` is said of an uncalibrated award."""
    notes, measured = list(seen.notes), dive.seen
    if dd is None and seen.dive and seen.height_m:
        dd = rules.dd(seen.dive, seen.height_m)
        if dd is None:
            notes.append(Note.NO_DD.format(seen.height_m))
    if math.isnan(measured.up_s):
        notes.append(Note.SPEED_CHANGES if math.isnan(measured.down_s) else Note.JOINED_LATE)
    if measured.partly_hidden:
        notes.append(Note.FLIGHT_HIDDEN)
    if measured.upset:
        notes.append(measured.upset)
    elif not dive.rotation:
        notes.append(Note.ENTRY_UNCLEAR)
    if not dive.splash:
        notes.append(Note.SPLASH_UNSEEN)
    if not award.calibrated:
        notes.append(doubt)
    score, low, high = award.printed()
    return replace(
        row,
        dive=seen.dive.number if seen.dive else "",
        dive_name=seen.dive.name if seen.dive else "",
        height_m=seen.height_m,
        dd=dd,
        score=score,
        score_low=low,
        score_high=high,
        total=rules.total(score, dd) if dd else None,
        status=Status.OK if award.calibrated else Status.UNCALIBRATED,
        note=join_notes(*map(str, notes)),
        rotation=dive.rotation,
        entry_angle_deg=_rounded(measured.entry_angle_deg, 1),
        splash=dive.splash,
        flight_s=_rounded(measured.flight_s, 0.05),
        rise_m=_rounded(measured.rise_m(dive.height_m), 0.1),
        distance_m=_rounded(measured.distance_m, 0.1),
        takeoff_lean_deg=_rounded(measured.takeoff_lean_deg, 1),
        launch_deg=_rounded(measured.launch_deg, 1),
        tightest_deg=_rounded(measured.tightest_deg, 1),
        knees_deg=_rounded(np.maximum(measured.knees_deg, 0), 1),
        come_out_s=_rounded(np.maximum(measured.come_out_s, 0), 0.01),
        hips_at_entry_deg=_rounded(measured.hips_at_entry_deg, 1),
    )


def failed(row: Row) -> Row:
    """The row of a dive that its coach marked 0. What was measured still stands."""
    return replace(
        row, score=0.0, score_low=0.0, score_high=0.0, total=0.0, commentary="Failed dive."
    )
