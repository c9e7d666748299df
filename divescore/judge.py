"""The public face of divescore: `Judge.load(...)`, then `judge.score(path)`."""

import os
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Self

from divescore import rules
from divescore.analyse.analyser import Analyser, Progress
from divescore.analyse.cache import cache_folder
from divescore.errors import DivescoreError
from divescore.network.hub import find_model
from divescore.network.weights import Stored, read_stored
from divescore.output.clip_tags import without_own_clips
from divescore.rows import Row
from divescore.rules import Dive
from divescore.scoring.announce import Judged
from divescore.scoring.award.assess import Heads
from divescore.scoring.comment import STYLES
from divescore.scoring.scorer import Scorer
from divescore.sheet import Mark, cells, read_sheet, warn_unplaced
from divescore.venue import Venue, open_venue
from divescore.venue.recall import judge_video
from divescore.venue.refit import current_fit
from divescore.video import list_videos
lazy from divescore.pages import Report
lazy from divescore.scoring.comment.commentator import Commentator

Marks = Mapping[Path, Sequence[Mark]]
Paths = str | os.PathLike[str] | Iterable["Paths"]


class Judge:
    """Scores dives. Keep one for many videos, and close it or use it in a `with` block."""

    def __init__(
        self, weights: Stored, device: str = "auto", jobs: int | None = None, cache: bool = True
    ) -> None:
        if jobs is not None and not (isinstance(jobs, int) and jobs > 0):
            raise DivescoreError(f"jobs is a number of cores from 1 up, not {jobs!r}")
        self.weights = weights
        self._cache_folder = cache_folder() if cache else None
        self.analyser = Analyser(weights, device, jobs, self._cache_folder)
        self.scorer = Scorer(Heads.load(weights))  # the model's own, before any venue
        self.venue: Venue | None = None

    @classmethod
    def load(
        cls,
        model: str | Path | None = None,
        device: str = "auto",
        venue: str | Path | None = None,
        *,
        jobs: int | None = None,
        cache: bool = True,
    ) -> Self:
        """`model` is a file or a hub repository, and `venue` a name or a file."""
        judge = cls(read_stored(find_model(model), "model"), device, jobs, cache)
        judge.venue = None if venue is None else open_venue(venue)
        return judge

    def close(self) -> None:
        """Ends the worker processes. Scoring again starts new ones."""
        self.analyser.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def score(
        self,
        *paths: Paths,
        dive: str | Dive | None = None,
        height_m: float | str | None = None,
        sheet: str | Path | None = None,
        commentary: str = "coach",
        report: str | Path | None = None,
    ) -> list[Row]:
        """One row for each dive in these videos and folders, and one for each file without any."""
        videos, page = without_own_clips(list_videos(_flattened(paths))), None
        marks = read_sheet(sheet).by_video(videos) if sheet else None
        if report is not None:
            venue = self.venue.path if self.venue else None
            page = Report(Path(report), venue, self.analyser.pool.cores)
        coming = self.score_videos(
            videos, dive=dive, height_m=height_m, marks=marks, commentary=commentary, report=page
        )
        rows = list(coming)
        if sheet and marks:
            warn_unplaced(Path(sheet), marks, rows)
        return rows

    def score_videos(
        self,
        videos: Paths,
        *,
        dive: str | Dive | None = None,
        height_m: float | str | None = None,
        marks: Marks | None = None,
        commentary: str = "coach",
        report: Report | None = None,
        progress: Progress | None = None,
    ) -> Generator[Row]:
        """The same rows as `score`, each as soon as it is ready. The page is written last."""
        with closing(self.examine(videos, dive, height_m, marks, progress, commentary)) as examined:
            yield from (report.add(judged) if report else judged.row for judged in examined)
        if report:
            report.write_practice()

    def examine(
        self,
        videos: Paths,
        dive: str | Dive | None = None,
        height_m: float | str | None = None,
        marks: Marks | None = None,
        progress: Progress | None = None,
        commentary: str = "coach",
        blind: bool = False,
    ) -> Generator[Judged]:
        """The rows with what lay behind them. If `blind`, what the venue's coach said of these
        very dives is left out of them."""
        announced, scorer = _announced(dive, height_m), self._speaking(commentary)
        paths, known = list_videos(_flattened(videos)), None if blind else self.venue
        scorer = self.at_venue(scorer, paths, progress)
        with closing(self.analyser.analyse(paths, progress)) as analysed:
            for video in analysed:
                typed = (marks or {}).get(video.path, ())
                yield from judge_video(self.analyser, scorer, known, video, typed, *announced)

    def at_venue(self, scorer: Scorer, near: Sequence[Path], progress: Progress | None) -> Scorer:
        """With what the venue has learned by now. Its marked videos are sought `near` these."""
        if self.venue is None:
            return scorer
        fit = current_fit(self.analyser, scorer, self.venue, near, self._cache_folder, progress)
        return fit.adapt(scorer)

    def _speaking(self, commentary: str) -> Scorer:
        if commentary not in STYLES:
            raise DivescoreError(f"commentary is {' or '.join(STYLES)}, not {commentary!r}")
        if commentary == "coach":
            return self.scorer
        return replace(self.scorer, speak=Commentator.load(self.weights).caption)


def _flattened(paths: Paths) -> Iterator[Path]:
    if isinstance(paths, str | os.PathLike):
        yield Path(paths)
    elif isinstance(paths, Iterable) and not isinstance(paths, bytes):
        for each in paths:
            yield from _flattened(each)
    else:
        raise DivescoreError(f"{paths!r} is not the path of a video or a folder")


def _announced(
    dive: str | Dive | None, height_m: float | str | None
) -> tuple[Dive | None, float | None]:
    """Read as the command's options are."""
    known = dive if isinstance(dive, Dive) else rules.parse_dive(str(dive)) if dive else None
    if height_m is None:
        return known, None
    height_m = cells.height_m(str(height_m))
    rules.check_height(known, height_m)
    return known, height_m
