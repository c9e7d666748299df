"""The public face of divescore: `Judge.load(...)`, then `judge.score(path)`."""

import math
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from divescore import rules
from divescore.award.appearance import AwardHead
from divescore.award.assess import Assessment, assess
from divescore.award.coach import Coach
from divescore.comment import comment, rotation_word, splash_word
from divescore.errors import DivescoreError
from divescore.network.hub import find_model
from divescore.network.model import Network, choose_device
from divescore.recognise import Recognition, recognise, table_odds
from divescore.rows import Row, Status
from divescore.rules import Dive
from divescore.schedule import Progress, Viewing, view
from divescore.sheet import Mark, pair_marks, read_sheet
from divescore.study import Evidence, Study, dives_of, study
from divescore.venue import Marked, Venue, load_venue
from divescore.verify import Refusal
from divescore.video import list_videos
from divescore.weights import Stored, read_stored

NO_DIVE = (
    "no dive found: film the whole flight, with the diver a tenth of the picture's length or more"
)
UNFAMILIAR = "scored from the body's geometry alone: divescore calibrate fits it to this pool"
ELSEWHERE = "this does not look like the venue's marked footage: mark some dives from this view"


@dataclass(frozen=True)
class Judged:
    """A row, with what lay behind it if the dive was scored."""

    video: Path
    row: Row
    mark: Mark | None = None
    evidence: Evidence | None = None
    assessment: Assessment | None = None


def _rounded(value: float, step: float) -> float | None:
    return round(round(value / step) * step, 2) if math.isfinite(value) else None


class Judge:
    """Scores dives. Loading takes a few seconds, so keep one for many videos."""

    def __init__(self, weights: Stored, device: str = "auto") -> None:
        self.model_id = weights.checksum()
        self.network = Network(weights, choose_device(device))
        self.head = AwardHead(**{k: v.astype(float) for k, v in weights.under("award").items()})
        self._training_odds = table_odds(set(self.head.heights_m))
        self.use_venue(Venue(self.model_id))

    @classmethod
    def load(
        cls, model: str | Path | None = None, device: str = "auto", venue: str | Path | None = None
    ) -> "Judge":
        """`model` is a file or a hub repository, and `venue` a name or a file."""
        judge = cls(read_stored(find_model(model), "model"), device)
        if venue is not None:
            fitted = load_venue(venue, judge.model_id)
            if fitted.model_id != judge.model_id:
                raise DivescoreError(
                    f"venue {venue} was fitted to another model. Its marks are safe: refit them "
                    f"with divescore calibrate FOLDER --venue {venue}, on the marked videos"
                )
            judge.use_venue(fitted)
        return judge

    def use_venue(self, venue: Venue) -> None:
        self.venue, self._odds = venue, venue.odds()
        fitted = [(dive, mark.score) for mark, dive in self.marked_dives() if mark.fitted]
        self._coach = Coach(*zip(*fitted, strict=True)) if fitted else None

    def marked_dives(self) -> list[tuple[Marked, Assessment]]:
        """Each dive that the venue's coach scored, with the shipped opinion of it."""
        return [
            (mark, self._assess(seen, mark.dive, mark.height_m)[1])
            for mark, seen in self.venue.seen()
            if mark.score is not None
        ]

    def score(
        self,
        *paths: str | Path,
        dive: str | None = None,
        height_m: float | None = None,
        sheet: str | Path | None = None,
    ) -> list[Row]:
        """One row for each dive in these videos and folders, and one for each file without any."""
        announced = rules.parse_dive(dive) if dive else None
        if height_m is not None:
            rules.check_height(announced, height_m)
        videos = list_videos(map(Path, paths))
        marks = read_sheet(Path(sheet)).by_video(videos) if sheet else None
        return list(self.score_videos(videos, dive=announced, height_m=height_m, marks=marks))

    def score_videos(
        self,
        videos: Sequence[Path],
        *,
        dive: Dive | None = None,
        height_m: float | None = None,
        marks: Mapping[Path, Sequence[Mark]] | None = None,
        progress: Progress | None = None,
    ) -> Generator[Row, None, None]:
        """The same rows as `score`, each as soon as it is ready."""
        with closing(self.examine(videos, dive, height_m, marks, progress)) as examined:
            yield from (judged.row for judged in examined)

    def examine(
        self,
        videos: Sequence[Path],
        dive: Dive | None = None,
        height_m: float | None = None,
        marks: Mapping[Path, Sequence[Mark]] | None = None,
        progress: Progress | None = None,
    ) -> Generator[Judged, None, None]:
        """The rows with their evidence, for calibration."""
        with closing(view(videos, partial(study, network=self.network), progress)) as viewings:
            for viewing in viewings:
                yield from self._video(viewing, dive, height_m, (marks or {}).get(viewing.path, ()))

    def _video(
        self,
        viewing: Viewing[Study | None],
        dive: Dive | None,
        height_m: float | None,
        marks: Sequence[Mark],
    ) -> Iterator[Judged]:
        studies = dives_of(viewing.bursts())
        paired: Iterator[tuple[Study, Mark | None]] = ((found, None) for found in studies)
        if marks:  # a mark's dive is known only when all of the video's dives are
            every = list(studies)
            whole = [found for found in every if found.entry_s is not None] or every
            their_marks = pair_marks(marks, [found.entry_s or 0 for found in whole])
            by_study = dict(zip(map(id, whole), their_marks, strict=True))
            paired = ((found, by_study.get(id(found))) for found in every)
        any_dive = False
        for found, mark in paired:
            any_dive = True
            yield self.judge(viewing.path, found, dive, height_m, mark)
        fault = viewing.unreadable or viewing.damage
        if fault or not any_dive:
            status = Status.UNREADABLE if fault else Status.NO_DIVE
            mark = pair_marks(marks, [0])[0] if marks and not any_dive else None
            row = Row(viewing.path.as_posix(), status=status, note=fault or NO_DIVE)
            yield Judged(viewing.path, _with_mark(row, mark), mark)

    def _assess(
        self, evidence: Evidence, dive: Dive | None, height_m: float | None
    ) -> tuple[Recognition, Assessment]:
        steady = math.isfinite(evidence.measurements.flight_s)
        chances = evidence.table * self._odds
        if self.head.familiarity(evidence.scene, self.head.heights_m[0]):
            chances = chances * self._training_odds  # the training venue's boards
        seen = recognise(chances, dive, height_m, steady)
        return seen, assess(evidence, seen.likeliest_dive, seen.likeliest_height_m, self.head)

    def judge(
        self,
        video: Path,
        found: Study,
        dive: Dive | None = None,
        height_m: float | None = None,
        mark: Mark | None = None,
    ) -> Judged:
        """One studied dive to its row. A sheet's dive and height win over those given for all."""
        row = _with_mark(Row(video.as_posix(), found.entry_s and round(found.entry_s, 2)), mark)
        evidence = found.finding
        if isinstance(evidence, Refusal):
            return Judged(video, replace(row, status=evidence.status, note=evidence.reason), mark)
        if mark:
            dive, height_m = mark.dive or dive, mark.height_m or height_m
        seen, assessment = self._assess(evidence, dive, height_m)
        award = self._coach.awards([assessment])[0] if self._coach else assessment.award
        score, low, high = award.printed()

        notes, dd = list(seen.notes), mark.dd if mark else None
        if dd is None and seen.dive and seen.height_m:
            dd = rules.dd(seen.dive, seen.height_m)
            if dd is None:
                notes.append(
                    f"the table has no DD for it from {seen.height_m:g} m: give one in a sheet"
                )
        measured, board_m = assessment.measurements, seen.likeliest_height_m
        if not math.isfinite(measured.flight_s):
            notes.append("the video's speed seems to change in flight, so nothing is timed")
        if not award.calibrated:
            notes.append(ELSEWHERE if self._coach else UNFAMILIAR)
        row = replace(
            row,
            dive=seen.dive.number if seen.dive else "",
            dive_name=seen.dive.name if seen.dive else "",
            height_m=seen.height_m,
            dd=dd,
            score=score,
            score_low=low,
            score_high=high,
            total=rules.total(score, dd) if dd else None,
            commentary=comment(
                score, assessment.deductions, measured, seen.likeliest_dive, board_m
            ),
            status=Status.OK if award.calibrated else Status.UNCALIBRATED,
            note="; ".join(notes),
            rotation=rotation_word(measured),
            entry_angle_deg=_rounded(measured.entry_angle_deg, 1),
            splash=splash_word(measured, board_m),
            flight_s=_rounded(measured.flight_s, 0.05),
            rise_m=_rounded(measured.rise_m(board_m), 0.1),
            distance_m=_rounded(measured.distance_m, 0.1),
        )
        return Judged(video, row, mark, evidence, assessment)


def _with_mark(row: Row, mark: Mark | None) -> Row:
    if mark is None:
        return row
    return replace(
        row,
        diver=mark.diver,
        coach_score=0.0 if mark.failed else mark.score,
        coach_dive=mark.dive.number if mark.dive else "",
        coach_height_m=mark.height_m,
    )
