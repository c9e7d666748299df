"""The practice as the page is told it. Our opinion of a dive is not sent until it is marked."""

from dataclasses import asdict
from typing import Any

from divescore.pages.review.practice import Practice, Shown
from divescore.rows import Status
from divescore.venue.fit import FEWEST_MARKS


def state(practice: Practice, since: int) -> dict[str, Any]:
    """Of the dives, only those that have changed `since` that version."""
    with practice.lock:
        dives, recordings = practice.filmed(), list(practice.recordings)
        numbers = {recording: number for number, recording in enumerate(recordings)}
        return {
            "version": practice.version,
            "activity": practice.activity,
            "filmed": [dive.known.id for dive in dives],
            "dives": [_dive(d, numbers[d.recording]) for d in dives if d.version > since],
            "videos": [
                {"number": numbers[each], "name": each.path.name, "note": each.note}
                | {"duration_s": each.duration_s}
                for each in sorted(recordings, key=lambda each: each.place)
                if each.video_id or each.note
            ],
            "divers": practice.roster.chips(),
            "names": practice.roster.names(),
            "standing": asdict(practice.standing) | {"fewest": FEWEST_MARKS},
        }


def _dive(dive: Shown, video: int) -> dict[str, Any]:
    known, row, seen = dive.known, dive.judged.row, dive.judged.assessment
    opinion = None
    if known.said.marked and row.score is not None:
        opinion = {"score": row.score, "low": row.score_low, "high": row.score_high}
        opinion |= {"commentary": row.commentary}  # type: ignore[dict-item]
    return {
        "id": known.id,
        "video": video,
        "entry_s": known.entry_s,
        "said": asdict(known.said),
        "turn": known.turn,
        "number": row.dive,
        "name": row.dive_name,
        "height_m": row.height_m,
        "perhaps": seen.dive.number if seen else "",
        "note": "" if row.status in (Status.OK, Status.UNCALIBRATED) else row.note,
        "opinion": opinion,
    }
