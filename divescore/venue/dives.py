"""What a venue knows of one dive."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from pathlib import Path

from divescore.rows import Row
from divescore.rules import parse_dive
from divescore.sheet import Mark, cells


@dataclass(frozen=True)
class Said:
    """What a coach said of a dive, in `review` or in a sheet."""

    score: float | None = None
    dive: str = ""  # its number
    height_m: float | None = None
    diver: str = ""
    comment: str = ""
    day: str = ""  # as it was typed
    failed: bool = False
    not_a_dive: bool = False
    accepted_dive: str = ""  # the number that was on the screen when the award was given

    @property
    def marked(self) -> bool:
        return self.score is not None or self.failed

    @property
    def teaches(self) -> bool:
        labelled = self.score is not None or self.dive or self.height_m
        return bool(labelled) and not (self.failed or self.not_a_dive)

    def with_mark(self, mark: Mark) -> Said:
        """A sheet's cells replace what was said before, and its blanks leave that alone."""
        newer = mark.failed or mark.score is not None
        return replace(
            self,
            score=mark.score if newer else self.score,
            failed=mark.failed if newer else self.failed,
            dive=mark.dive.number if mark.dive else self.dive,
            height_m=mark.height_m or self.height_m,
            diver=mark.diver or self.diver,
            comment=mark.comment or self.comment,
            day=mark.day or self.day,
        )

    def as_mark(self, mark: Mark) -> Mark:
        """`mark` with these in place of its own."""
        return replace(
            mark,
            score=self.score,
            failed=self.failed,
            dive=parse_dive(self.dive) if self.dive else None,
            height_m=self.height_m,
            diver=self.diver,
            comment=self.comment,
            day=self.day,
        )


@dataclass(frozen=True)
class KnownDive:
    """A dive that `review` or `calibrate` has seen, marked or not."""

    id: int
    video_id: str
    video: Path  # where it was last seen; only a name, if it came from an older format
    entry_s: float
    said: Said
    turn: str  # whose turn it was by a rotation, where nobody typed the diver
    added: bool  # it was analysed where a person saw it, as the search of its video missed it
    fitted: bool  # its score has been shown to help, and so moves awards
    changed_ns: int  # when something was last said of it
    model_id: str  # of the model whose evidence is stored
    row: Row  # as last scored, with the diver, `coach_*` and `recorded` as they are now
    losses: Mapping[str, float]  # the marks that each fault cost, costliest first

    @property
    def diver(self) -> str:
        return self.said.diver or self.turn

    @property
    def day(self) -> date | None:
        """A sheet's day, or else the video's."""
        return date.fromisoformat(self.row.recorded[:10]) if self.row.recorded else None

    def mark(self, typed: Mark | None = None) -> Mark:
        """As a sheet would have it. What is `typed` in one wins."""
        typed = typed or Mark(0, self.video.name)
        said = replace(self.said, diver=self.diver).with_mark(typed)
        return said.as_mark(replace(typed, entry_s=self.entry_s))


def recorded(began: datetime | None, entry_s: float | None, typed_day: str) -> str:
    """A row's `recorded`. A sheet's day wins, and a camera that was wrong about it has no time."""
    moment = began and began + timedelta(seconds=entry_s or 0)
    day = cells.day(typed_day) if typed_day else None
    if day and not (moment and moment.date() == day):
        return day.isoformat()
    return moment.isoformat(" ", "seconds") if moment else ""
