"""Writes into the venue the dives that were seen, and their latest rows."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from divescore.analyse.analysis import Analysis
from divescore.scoring.announce import Judged
from divescore.scoring.award.assessment import Assessment
from divescore.scoring.comment.coach import losses
from divescore.scoring.scorer import Scorer
from divescore.venue.analyses import put_analysis, stored_analyses
from divescore.venue.dives import KnownDive, Said
from divescore.venue.recall import Met, Recalled, explained, match_dives
from divescore.venue.store import Tables, Venue
from divescore.video.tags import recorded_at

BATCH = 250  # dives that are scored and written at a time
UNFIT = (ValueError, IndexError)  # what another model's evidence raises if its shapes differ


def record_video(tables: Tables, identity: str, video: Path) -> None:
    tables.put_video(identity, video.absolute(), recorded_at(video))


def record_dives(
    tables: Tables, identity: str, met: Sequence[Met], known: Sequence[KnownDive], model_id: str
) -> list[int]:
    """Each dive's id: that of one of those `known` at its time, or else a new one."""
    matched, ids = match_dives(known, [each.analysis for each in met]), []
    for place, each in enumerate(met):
        analysis, old = each.analysis, matched.get(place)
        assert analysis.entry_s is not None
        ids.append(old.id if old else tables.add_dive(identity, analysis.entry_s))
        # Evidence that this model could not find again is kept, as the other model's.
        if not old or analysis.geometry:
            put_analysis(tables, ids[-1], analysis, model_id, each.added)
        elif old.model_id == model_id and each.added:
            tables.set(old.id, added=True)
    return ids


def forget_unfound(tables: Tables, identity: str, found: Sequence[int]) -> None:
    """Drops what another model took for dives in this video, if nobody said anything of them."""
    silent = (dive for dive in tables.in_video(identity) if dive.said == Said() and not dive.added)
    tables.forget({dive.id for dive in silent} - set(found))


def record(tables: Tables, video: Recalled, model_id: str) -> dict[int, int]:
    """Takes in a whole video, and gives each dive's id by the `id` of its `Met`."""
    whole = [each for each in video.met if each.analysis.entry_s is not None]
    if video.video_id is None or not whole:
        return {}
    record_video(tables, video.video_id, video.path)
    ids = record_dives(tables, video.video_id, whole, tables.in_video(video.video_id), model_id)
    if not video.fault:
        forget_unfound(tables, video.video_id, ids)
    return dict(zip(map(id, whole), ids, strict=True))


def assessed(scorer: Scorer, dive: KnownDive, analysis: Analysis | None) -> Assessment | None:
    """None if it cannot be scored."""
    if analysis is None or analysis.refusal or analysis.evidence is None:
        return None
    mark = dive.mark()
    try:
        return scorer.assess(analysis.evidence, mark.dive, mark.height_m)[1]
    except UNFIT:
        return None


def judge_known(
    scorer: Scorer, dives: Sequence[tuple[KnownDive, Analysis]]
) -> list[tuple[KnownDive, Judged]]:
    """Without those whose evidence this model cannot use."""
    judged = []
    for dive, found in dives:
        with suppress(*UNFIT):
            judged.append((dive, explained(scorer.judge_dive(dive.video, found, dive.mark()))))
    return judged


def put_judged(tables: Tables, dive: KnownDive, judged: Judged) -> None:
    """The faults share out what the coach's award lost, if there is one."""
    score = judged.row.score if dive.said.score is None else dive.said.score
    lost = losses(judged.assessment, score) if judged.assessment and score is not None else []
    named = {loss.fault: round(loss.marks, 2) for loss in lost}
    tables.put_row(dive, judged.row, named)


def rescore(venue: Venue, dives: Sequence[KnownDive], scorer: Scorer, model_id: str) -> None:
    for start in range(0, len(dives), BATCH):
        batch = dives[start : start + BATCH]
        with venue.reading() as tables:
            analyses = stored_analyses(tables, batch, model_id)
        judged = judge_known(scorer, [(d, analyses[d.id]) for d in batch if d.id in analyses])
        with venue.writing() as tables:
            for dive, each in judged:
                put_judged(tables, dive, each)
