"""A venue's fit for the model in use, whichever model its marks were made with."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from divescore.analyse.analyser import Analyser, Progress
from divescore.analyse.analysis import Analysis
from divescore.scoring.award.assess import Assessment
from divescore.scoring.scorer import Scorer
from divescore.venue.analyses import stored_analyses
from divescore.venue.dives import KnownDive
from divescore.venue.fit import Fit, Learned, learn, newest
from divescore.venue.identity import locate_videos
from divescore.venue.recall import recall_all
from divescore.venue.record import assessed, record, rescore
from divescore.venue.store import Venue


def teaching(venue: Venue) -> list[KnownDive]:
    with venue.reading() as tables:
        return newest(tables.teaching())


def marks_key(dives: Sequence[KnownDive]) -> str:
    """Changes when anything does that a fit to these dives rests on."""
    facts = [
        (d.video_id, d.entry_s, d.model_id, d.fitted, d.diver, d.day, replace(d.said, comment=""))
        for d in dives
    ]
    return sha256(repr(facts).encode()).hexdigest()


def stale_videos(dives: Sequence[KnownDive], model_id: str, near: Sequence[Path]) -> list[Path]:
    """Those that can be found of the videos in which another model saw these dives."""
    return sorted(locate_videos((d for d in dives if d.model_id != model_id), near).values())


def _stored(venue: Venue, dives: Sequence[KnownDive], model_id: str) -> dict[int, Analysis]:
    with venue.reading() as tables:
        return stored_analyses(tables, dives, model_id)


def current_fit(
    analyser: Analyser,
    scorer: Scorer,
    venue: Venue,
    near: Sequence[Path] = (),
    progress: Progress | None = None,
) -> Fit:
    """From the videos where another model saw them and they can be found, and otherwise from what
    is stored. The venue is only read."""
    dives = teaching(venue)
    videos = stale_videos(dives, analyser.model_id, near)
    analyses = _stored(venue, dives, analyser.model_id)
    for video in recall_all(analyser, venue, videos, progress):
        fresh = (each for each in video.met if each.analysis.evidence)
        analyses |= {each.known.id: each.analysis for each in fresh if each.known}
    return learn(scorer, dives, analyses, check=False).fit


def refresh(
    analyser: Analyser, venue: Venue, near: Sequence[Path], progress: Progress | None = None
) -> None:
    """Stores this model's view of the marked videos that another model saw."""
    videos = stale_videos(teaching(venue), analyser.model_id, near)
    for video in recall_all(analyser, venue, videos, progress):
        with venue.writing() as tables:
            record(tables, video, analyser.model_id)


def learn_stored(scorer: Scorer, venue: Venue, model_id: str) -> Learned:
    dives = teaching(venue)
    return learn(scorer, dives, _stored(venue, dives, model_id))


def settle(scorer: Scorer, venue: Venue, model_id: str) -> Learned:
    """Fits the venue to its marks, and stores the outcome."""
    learned = learn_stored(scorer, venue, model_id)
    with venue.writing() as tables:
        for dive_id in learned.in_use:
            tables.set(dive_id, fitted=True)
    rescore(venue, learned.fit.adapt(scorer), model_id)
    return learned


def marked_opinions(scorer: Scorer, venue: Venue, model_id: str) -> list[Assessment]:
    """The model's own opinion of each dive that the coach has scored."""
    dives = [dive for dive in teaching(venue) if dive.said.score is not None]
    analyses = _stored(venue, dives, model_id)
    return [seen for dive in dives if (seen := assessed(scorer, dive, analyses.get(dive.id)))]
