"""A venue's fit for the model in use, whichever model its marks were made with.

`review` and `calibrate` store the fit in the venue. A reader that finds it out of date, after an
upgrade or a killed review, fits again and keeps the outcome in the cache.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path

from divescore.analyse.analyser import Analyser, Progress
from divescore.analyse.analysis import Analysis
from divescore.analyse.codec import flatten, unflatten
from divescore.errors import DivescoreError
from divescore.network.weights import Stored, read_stored, write_stored
from divescore.scoring.award.assessment import Assessment
from divescore.scoring.scorer import Scorer
from divescore.venue.analyses import pack, stored_analyses, unpack
from divescore.venue.dives import KnownDive
from divescore.venue.fit import Fit, Learned, learn, newest
from divescore.venue.identity import locate_videos
from divescore.venue.recall import recall_all
from divescore.venue.record import assessed, record, rescore
from divescore.venue.store import Venue

FITTING_CODE = ("rules", "scoring", "venue")


@cache
def _fitting_code() -> list[bytes]:
    package = Path(__file__).parents[1]
    files = (*(package / part).rglob("*.py") for part in FITTING_CODE)
    return [sha256(file.read_bytes()).digest() for file in sorted(files)]


def fit_key(dives: Sequence[KnownDive], model_id: str, reread: Collection[str] = ()) -> str:
    """Changes when anything does that a fit to these dives rests on."""
    marks = [
        (d.video_id, d.entry_s, d.model_id, d.fitted, d.diver, d.day, replace(d.said, comment=""))
        for d in dives
    ]
    return sha256(repr((marks, model_id, sorted(reread), _fitting_code())).encode()).hexdigest()


def teaching(venue: Venue) -> list[KnownDive]:
    with venue.reading() as tables:
        return newest(tables.teaching())


def stale_videos(
    dives: Sequence[KnownDive], model_id: str, near: Sequence[Path]
) -> dict[str, Path]:
    """Those that can be found of the videos in which another model saw these dives."""
    return locate_videos((dive for dive in dives if dive.model_id != model_id), near)


def _stored(venue: Venue, dives: Sequence[KnownDive], model_id: str) -> dict[int, Analysis]:
    with venue.reading() as tables:
        return stored_analyses(tables, dives, model_id)


def current_fit(
    analyser: Analyser,
    scorer: Scorer,
    venue: Venue,
    near: Sequence[Path],
    cache_folder: Path | None,
    progress: Progress | None = None,
) -> Fit:
    """From the videos where another model saw them and they can be found, and otherwise from what
    is stored. The venue is only read."""
    dives = teaching(venue)
    videos = stale_videos(dives, analyser.model_id, near)
    key = fit_key(dives, analyser.model_id, videos)
    with venue.reading() as tables:
        if packed := tables.fit(key):
            return unflatten(Fit, unpack(packed))
    kept = cache_folder and cache_folder / "analyses" / key
    with suppress(DivescoreError):
        if kept:
            return unflatten(Fit, read_stored(kept, "analyses").arrays)

    analyses = _stored(venue, dives, analyser.model_id)
    for video in recall_all(analyser, venue, list(videos.values()), _lengthless(progress)):
        fresh = (each for each in video.met if each.analysis.evidence)
        analyses |= {each.known.id: each.analysis for each in fresh if each.known}
    fit = learn(scorer, dives, analyses, check=False).fit
    with suppress(DivescoreError):
        if kept:
            write_stored(kept, "analyses", Stored(flatten(fit), {}))
    return fit


def _lengthless(progress: Progress | None) -> Progress | None:
    """These videos are no share of those that the user asked for."""
    return progress and (lambda video, read_s, _: progress(video, read_s, None))


def refresh(
    analyser: Analyser, venue: Venue, videos: Sequence[Path], progress: Progress | None = None
) -> None:
    """Stores this model's view of videos that another model saw."""
    for video in recall_all(analyser, venue, videos, _lengthless(progress)):
        with venue.writing() as tables:
            record(tables, video, analyser.model_id)


def learn_stored(
    scorer: Scorer, venue: Venue, dives: Sequence[KnownDive], model_id: str
) -> Learned:
    return learn(scorer, dives, _stored(venue, dives, model_id))


def settle(scorer: Scorer, venue: Venue, model_id: str, seen: Collection[int]) -> Learned:
    """Fits the venue to its marks and stores the outcome, with the rows of the dives just `seen`.
    If the fit is new, every dive is scored again, so that a season's days are on one scale."""
    dives = teaching(venue)
    learned = learn_stored(scorer, venue, dives, model_id)
    key = fit_key([replace(d, fitted=d.fitted or d.id in learned.in_use) for d in dives], model_id)
    with venue.writing() as tables:
        new = tables.fit(key) is None
        for dive_id in learned.in_use:
            tables.set(dive_id, fitted=True)
    outdated = [dive for dive in venue.dives() if new or dive.id in seen]
    rescore(venue, outdated, learned.fit.adapt(scorer), model_id)
    if new:
        with venue.writing() as tables:
            tables.put_fit(key, pack(flatten(learned.fit)))
    return learned


def marked_opinions(scorer: Scorer, venue: Venue, model_id: str) -> list[Assessment]:
    """The model's own opinion of each dive that the coach has scored."""
    dives = [dive for dive in teaching(venue) if dive.said.score is not None]
    analyses = _stored(venue, dives, model_id)
    return [seen for dive in dives if (seen := assessed(scorer, dive, analyses.get(dive.id)))]
