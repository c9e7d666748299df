"""The public face of divescore: `Judge.load(...)`, then `judge.score(path)`."""

import math
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from divescore import rules
from divescore.announce import Judged, blank_row, scored, unscored
from divescore.award.assess import Assessment, Heads, assess
from divescore.award.coach import Coach
from divescore.comment import STYLES
from divescore.comment.coach import comment
from divescore.comment.commentator import Commentator
from divescore.errors import DivescoreError
from divescore.network.device import choose_device
from divescore.network.hub import find_model
from divescore.network.model import Network
from divescore.notes import Note
from divescore.recognise import Recognition, recognise, table_odds
from divescore.report import Report
from divescore.rows import Row, Status
from divescore.rules import Dive
from divescore.schedule import Crew, Progress, Viewing
from divescore.settle import dives_of
from divescore.sheet import Mark, pair_marks, read_sheet
from divescore.study import Evidence, Study, study
from divescore.venue import Marked, Venue, load_venue
from divescore.video import list_videos
from divescore.weights import Stored, read_stored

Marks = Mapping[Path, Sequence[Mark]]
Speaker = Callable[[Assessment, float], str]


class Judge:
    """Scores dives. Loading takes a few seconds, so keep one for many videos."""

    def __init__(self, weights: Stored, device: str = "auto") -> None:
        self.weights, self.model_id = weights, weights.checksum()
        self.network = Network(weights, choose_device(device))
        self.crew = Crew(self.network.senses)
        self.heads = Heads.load(weights)
        self._training_odds = table_odds(set(self.heads.award.heights_m))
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
        commentary: str = "coach",
        report: str | Path | None = None,
    ) -> list[Row]:
        """One row for each dive in these videos and folders, and one for each file without any."""
        announced = rules.parse_dive(dive) if dive else None
        if height_m is not None:
            rules.check_height(announced, height_m)
        videos = list_videos(map(Path, paths))
        rows = self.score_videos(
            videos,
            dive=announced,
            height_m=height_m,
            marks=read_sheet(Path(sheet)).by_video(videos) if sheet else None,
            commentary=commentary,
            report=None if report is None else Report(Path(report)),
        )
        return list(rows)

    def score_videos(
        self,
        videos: Sequence[Path],
        *,
        dive: Dive | None = None,
        height_m: float | None = None,
        marks: Marks | None = None,
        commentary: str = "coach",
        report: Report | None = None,
        progress: Progress | None = None,
    ) -> Generator[Row, None, None]:
        """The same rows as `score`, each as soon as it is ready. The page is written last."""
        examined = self.examine(videos, dive, height_m, marks, progress, commentary, bool(report))
        with closing(examined):
            yield from (report.add(judged) if report else judged.row for judged in examined)
        if report:
            report.write_practice()

    def examine(
        self,
        videos: Sequence[Path],
        dive: Dive | None = None,
        height_m: float | None = None,
        marks: Marks | None = None,
        progress: Progress | None = None,
        commentary: str = "coach",
        illustrated: bool = False,
    ) -> Generator[Judged, None, None]:
        """The rows with what lay behind them, for calibration and for reports."""
        if commentary not in STYLES:
            raise DivescoreError(f"commentary is {' or '.join(STYLES)}, not {commentary!r}")
        speak = comment if commentary == "coach" else Commentator.load(self.weights).caption
        work = partial(study, illustrated=illustrated)
        with closing(self.crew.view(videos, work, progress)) as viewings:
            for viewing in viewings:
                video, any_dive = viewing.path, False
                its_marks = (marks or {}).get(video, ())
                for found, mark in _with_marks(viewing, its_marks):
                    any_dive = True
                    yield self._judge(video, found, dive, height_m, mark, speak)
                if viewing.fault or not any_dive:
                    mark = None if any_dive else pair_marks(its_marks, [0])[0]
                    row = unscored(blank_row(video, None, mark), Note.NO_DIVE)
                    if viewing.fault:
                        row = replace(row, status=Status.UNREADABLE, note=str(viewing.fault))
                    yield Judged(video, row, mark)

    def _assess(
        self, evidence: Evidence, dive: Dive | None, height_m: float | None
    ) -> tuple[Recognition, Assessment]:
        chances, head = evidence.table * self._odds, self.heads.award
        if head.familiarity(evidence.scene, head.heights_m[0]):
            chances = chances * self._training_odds  # the training venue's boards
        seen = recognise(chances, dive, height_m, math.isfinite(evidence.measurements.down_s))
        return seen, assess(evidence, seen, self.heads)

    def _judge(
        self,
        video: Path,
        found: Study,
        dive: Dive | None,
        height_m: float | None,
        mark: Mark | None,
        speak: Speaker,
    ) -> Judged:
        """One studied dive to its row. A sheet's dive and height win over those given for all."""
        row, evidence = blank_row(video, found.entry_s, mark), found.finding
        if isinstance(evidence, Note):
            return Judged(video, unscored(row, evidence), mark, found.illustration)
        if mark:
            dive, height_m = mark.dive or dive, mark.height_m or height_m
        seen, assessment = self._assess(evidence, dive, height_m)
        award = self._coach.awards([assessment])[0] if self._coach else assessment.award
        doubt = Note.ELSEWHERE if self._coach else Note.UNFAMILIAR
        row = scored(row, seen, assessment, award, mark.dd if mark else None, doubt)
        score = award.printed()[0]
        row = replace(row, commentary=speak(assessment, score) or comment(assessment, score))
        return Judged(video, row, mark, found.illustration, evidence, assessment)


def _with_marks(
    viewing: Viewing[Study | None], marks: Sequence[Mark]
) -> Iterator[tuple[Study, Mark | None]]:
    studies = dives_of(viewing.bursts())
    if not marks:
        return ((found, None) for found in studies)
    every = list(studies)  # a mark's dive is known only when all of the video's dives are
    whole = [found for found in every if found.entry_s is not None] or every
    their_marks = pair_marks(marks, [found.entry_s or 0 for found in whole])
    by_study = dict(zip(map(id, whole), their_marks, strict=True))
    return ((found, by_study.get(id(found))) for found in every)
