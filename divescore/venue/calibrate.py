"""Fits a venue to a coach's marks, and checks on dives left out that it helps."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256
from itertools import compress
from pathlib import Path

import numpy as np

from divescore.analyse.analyser import Analyser, Progress
from divescore.errors import DivescoreError
from divescore.rows import Row
from divescore.scoring.announce import Judged
from divescore.scoring.award.assess import Assessment
from divescore.scoring.award.learned import VenueAward, most_telling
from divescore.scoring.scorer import Scorer
from divescore.sheet import Mark
from divescore.venue.store import Marked, Venue, with_marks

FEWEST_MARKS = 5  # with fewer, leaving some out says nothing of whether calibration helps
MOST_MARKS = 2000  # fitting takes time as the cube of their number
MOST_FOLDS, FEWEST_GROUPS = 10, 3
ID_BYTES = 1 << 20


@dataclass(frozen=True)
class Check:
    """Each scored dive's award from models that had not seen its mark."""

    marks: tuple[Marked, ...]
    dives: tuple[str, ...]  # their numbers, as announced or else as seen
    left_out_by: str  # diver, day or dive
    before: np.ndarray  # (N, 3) score, low and high, from the venue as it was or the shipped model
    after: np.ndarray  # (N, 3)
    median: np.ndarray  # (N, 3) the other marks' median, and their 10th and 90th percentiles

    @property
    def given(self) -> np.ndarray:
        return np.array([mark.score for mark in self.marks])

    def error(self, awards: np.ndarray) -> float:
        return float(np.abs(awards[:, 0] - self.given).mean())

    @property
    def helps(self) -> bool:
        """Whether the error fell by more than half of its standard error, and so not by luck."""
        gains = np.abs(self.before[:, 0] - self.given) - np.abs(self.after[:, 0] - self.given)
        return bool(gains.mean() > gains.std() / np.sqrt(len(gains)) / 2)


@dataclass(frozen=True)
class Calibration:
    venue: Venue  # to be saved: its awards are the old ones unless the check `helps`
    check: Check
    unused: tuple[str, ...]  # the marks that taught nothing, each with the reason
    corrected: int  # marks in use that the sheet changed: these count whether or not it `helps`


def video_id(path: Path) -> str:
    with path.open("rb") as video:
        return sha256(video.read(ID_BYTES) + str(path.stat().st_size).encode()).hexdigest()[:24]


def _marked_dives(scorer: Scorer, venue: Venue) -> list[tuple[Marked, Assessment]]:
    """Each dive that the venue's coach scored, with the model's own opinion of it."""
    return [
        (mark, scorer.assess(seen, mark.dive, mark.height_m)[1])
        for mark, seen in venue.seen()
        if mark.score is not None
    ]


def adapted(scorer: Scorer, venue: Venue) -> Scorer:
    """The scorer with what the venue has learned."""
    odds = venue.odds()
    scorer = replace(scorer, venue_chances=lambda evidence: evidence.table * odds)
    fitted = [(dive, mark.score) for mark, dive in _marked_dives(scorer, venue) if mark.fitted]
    award = VenueAward.fit(*zip(*fitted, strict=True)) if fitted else None
    return replace(scorer, venue_award=award)


def _examine(
    analyser: Analyser,
    scorer: Scorer,
    marks: Mapping[Path, Sequence[Mark]],
    progress: Progress | None,
) -> list[Judged]:
    with closing(analyser.analyse(marks, progress)) as videos:
        return [each for video in videos for each in scorer.judge_video(video, marks[video.path])]


def _folds(marks: Sequence[Marked]) -> tuple[str, np.ndarray]:
    for kind in ("diver", "day"):
        names = [getattr(mark, kind).casefold() for mark in marks]
        if all(names) and len(set(names)) >= FEWEST_GROUPS:
            return kind, np.unique(names, return_inverse=True)[1] % MOST_FOLDS
    return "dive", np.arange(len(marks)) % MOST_FOLDS


def cross_validate(marks: Sequence[Marked], dives: Sequence[Assessment]) -> Check:
    """`before` comes from the marks that are already `fitted`, less those left out."""
    scores, fitted = np.array([m.score for m in marks]), np.array([m.fitted for m in marks])
    kind, folds = _folds(marks)
    before, after, median = np.zeros((3, len(marks), 3))
    for fold in set(folds):
        tested = folds == fold
        left_out = list(compress(dives, tested))
        for awards, known in ((before, ~tested & fitted), (after, ~tested)):
            said = [each.award for each in left_out]
            if known.any():
                said = VenueAward.fit(list(compress(dives, known)), scores[known]).awards(left_out)
            awards[tested] = [award.printed() for award in said]
        median[tested] = np.percentile(scores[~tested], (50, 10, 90))
    return Check(
        tuple(marks), tuple(each.dive.number for each in dives), kind, before, after, median
    )


def _teaches(mark: Mark) -> bool:
    return bool(mark.score or mark.dive)


def _said(judged: Judged, identity: str) -> Marked:
    mark, row = judged.mark, judged.row
    assert mark and row.entry_s is not None
    return Marked(
        judged.video.name,
        identity,
        row.entry_s,
        mark.score,
        mark.dive,
        mark.height_m,
        mark.diver,
        mark.day,
    )


def _unused(marks: Mapping[Path, Sequence[Mark]], examined: Sequence[Judged]) -> list[str]:
    reasons = {
        (each.video, each.mark.line): "" if each.assessment else each.row.note
        for each in examined
        if each.mark and _teaches(each.mark)
    }
    unused = []
    for video, its_marks in marks.items():
        for mark in its_marks:
            missing = (
                "no dive was found at that time"
                if mark.entry_s
                else "give its time, as the video does not hold just one dive"
            )
            reason = (
                "a failed dive teaches nothing"
                if mark.failed
                else reasons.get((video, mark.line), missing)
            )
            if reason and _teaches(mark):
                unused.append(f"line {mark.line} ({video.name}): {reason}")
    return unused


def _unseen_marks(venue: Venue, videos: Sequence[Path]) -> dict[Path, tuple[Mark, ...]]:
    """The venue's marks that this model has yet to see, by those of `videos` that hold them."""
    waiting = [mark for mark, seen in zip(venue.marks, venue.evidence, strict=True) if not seen]
    if not waiting:
        return {}
    paths = {video_id(video): video for video in videos if video.is_file()}
    found: dict[Path, tuple[Mark, ...]] = {}
    for old in waiting:
        if path := paths.get(old.video_id):
            mark = Mark(
                0,
                old.file,
                old.entry_s,
                old.diver,
                old.day,
                old.dive,
                old.height_m,
                score=old.score,
            )
            found[path] = (*found.get(path, ()), mark)
    return found


def calibrate(
    analyser: Analyser,
    scorer: Scorer,
    videos: Sequence[Path],
    marks: Mapping[Path, Sequence[Mark]],
    venue: Venue | None = None,
    progress: Progress | None = None,
) -> Calibration:
    """Adds `marks` to `venue`. Nothing is written."""
    venue = venue or Venue(analyser.model_id)
    marks = {video: its for video, its in marks.items() if any(map(_teaches, its))}
    offered = [m.score for its in marks.values() for m in its] + [m.score for m in venue.marks]
    _check_count(sum(score is not None for score in offered), [])
    in_use = {index: mark for index, mark in enumerate(venue.marks) if mark.fitted}
    unused: list[str] = []
    identify = cache(video_id)
    for source in (_unseen_marks(venue, videos), marks):
        examined = _examine(analyser, scorer, source, progress)
        added = [
            (_said(each, identify(each.video)), each.analysis.evidence)
            for each in examined
            if each.assessment
            and each.analysis
            and each.analysis.evidence
            and each.mark
            and not each.mark.failed
            and _teaches(each.mark)
        ]
        venue, unused = with_marks(venue, added, analyser.model_id), _unused(source, examined)
    if lost := sum(seen is None for seen in venue.evidence):
        unused.append(f"{lost} earlier marks are kept but not used: their videos are not here")

    scored = _marked_dives(adapted(scorer, venue), venue)
    _check_count(len(scored), unused)
    corrected = sum(venue.marks[index].score != old.score for index, old in in_use.items())
    check = cross_validate(*zip(*scored, strict=True))
    if check.helps:
        venue = replace(venue, marks=tuple(replace(mark, fitted=True) for mark in venue.marks))
    return Calibration(venue, check, tuple(unused), corrected)


def _check_count(count: int, unused: Sequence[str]) -> None:
    if count < FEWEST_MARKS:
        advice = f"calibration needs at least {FEWEST_MARKS}, and about 30 is good"
        raise DivescoreError(
            "\n  ".join((f"only {count} dives have a usable score: {advice}", *unused))
        )
    if count > MOST_MARKS:
        raise DivescoreError(f"a venue holds at most {MOST_MARKS} scores, and these make {count}")


def suggest(
    analyser: Analyser,
    scorer: Scorer,
    venue: Venue | None,
    videos: Sequence[Path],
    count: int,
    progress: Progress | None = None,
) -> list[Row]:
    """The rows of the unmarked dives whose marks would teach the most, in the videos' order."""
    marked, identify = _marked_dives(scorer, venue) if venue else [], cache(video_id)
    unmarked = [
        (each.row, each.assessment)
        for each in _examine(analyser, scorer, dict.fromkeys(videos, ()), progress)
        if each.assessment
        and not any(mark.is_at(identify(each.video), each.row.entry_s or 0) for mark, _ in marked)
    ]
    if not unmarked:
        raise DivescoreError("these videos hold no dive that can be scored and is not marked yet")
    unmarked = unmarked[:: -(-len(unmarked) // MOST_MARKS)]  # an even sample bounds the time
    chosen = most_telling([dive for _, dive in marked], [dive for _, dive in unmarked], count)
    return [unmarked[index][0] for index in sorted(chosen)]
