"""The dives being reviewed. Every change is in the venue before it is here."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from threading import Event, RLock
from typing import Any

from divescore.analyse.analysis import Analysis
from divescore.analyse.deduplicate import SAME_DIVE_S
from divescore.pages.review.changes import changed
from divescore.pages.review.divers import Roster, turns
from divescore.scoring.announce import Judged
from divescore.scoring.scorer import Scorer
from divescore.venue import KnownDive, Venue
from divescore.venue.recall import Met
from divescore.venue.record import judge_known, put_judged, record_dives
from divescore.venue.store import Tables


@dataclass(eq=False)
class Recording:
    """One video of the practice."""

    path: Path
    video_id: str | None
    size: int
    place: tuple[int, ...]  # in the order of filming, as far as that is known
    began: datetime | None
    duration_s: float | None
    note: str = ""  # why any of it was unread


@dataclass(frozen=True)
class Shown:
    known: KnownDive
    recording: Recording
    analysis: Analysis
    judged: Judged
    held: bool = False  # it was marked here, and keeps the opinion that had not seen the mark
    version: int = 0  # of the practice, when this last changed

    @property
    def open(self) -> bool:
        return not (self.known.said.marked or self.known.said.not_a_dive)


@dataclass
class Standing:
    """What the learner has to tell."""

    marks: int = 0
    error: float | None = None  # on marks that were left out of the fit
    shipped_error: float | None = None
    worth: list[int] = field(default_factory=list)  # dives, the most worth marking first
    ranked: bool = False


class Practice:
    """Any thread may call it. `lock` is held to read several of its parts together."""

    def __init__(self, venue: Venue, scorer: Scorer, model_id: str, order: Sequence[str]) -> None:
        self.venue, self.scorer, self.model_id = venue, scorer, model_id
        self.roster = Roster(order, venue.dives())
        self.order = [self.roster.enrol(name) for name in order]
        self.recordings: list[Recording] = []
        self.dives: dict[int, Shown] = {}
        self.standing, self.activity = Standing(), "Looking for dives"
        self.lock, self.version = RLock(), 0
        self.stirred = Event()  # there is news for the learner

    def filmed(self) -> list[Shown]:
        with self.lock:
            return sorted(self.dives.values(), key=lambda d: (d.recording.place, d.known.entry_s))

    def take(self, recording: Recording, met: Met, taken: Sequence[int] = ()) -> int:
        """Adds a dive, which is none of those already `taken` from this reading of its video."""
        identity, entry_s = recording.video_id, met.analysis.entry_s
        assert identity and entry_s is not None
        with self.lock:
            with self.venue.writing() as tables:
                tables.put_video(identity, recording.path.absolute(), recording.began)
                near = "video_id = ? AND abs(entry_s - ?) <= ?"
                known = tables.dives(near, identity, entry_s, SAME_DIVE_S)
                known = [dive for dive in known if dive.id not in taken]
                (dive_id,) = record_dives(tables, identity, [met], known, self.model_id)
                shown = self._judge(tables, dive_id, recording, met.analysis)
            self._show(shown)
        return dive_id

    def say(self, dive_id: int, changes: dict[str, Any]) -> None:
        with self.lock:
            old = self.dives[dive_id]
            with self.venue.writing() as tables:
                said = changed((tables.dive(dive_id) or old.known).said, changes)
                if "diver" in changes:
                    said = replace(said, diver=self.roster.enrol(said.diver))
                tables.say(dive_id, said)
                shown = self._judge(tables, dive_id, old.recording, old.analysis)
            self._show(replace(shown, held=said.marked))

    def rejudge(self, judged: Sequence[tuple[KnownDive, Judged]]) -> None:
        """Takes newer opinions, except of dives that have changed since."""
        with self.lock, self.venue.writing() as tables:
            for known, opinion in judged:
                old = self.dives.get(known.id)
                if old and old.known.said == known.said:
                    if old.judged.row != opinion.row:
                        put_judged(tables, known, opinion)
                        old = self._stamped(old)
                    self.dives[known.id] = replace(old, judged=opinion)

    def reload(self) -> None:
        """Takes in what other processes have said."""
        with self.lock:
            with self.venue.reading() as tables:
                identities = {each.video_id for each in self.recordings if each.video_id}
                now = [*tables.in_video(identity) for identity in identities]
            for known in now:
                if (old := self.dives.get(known.id)) and old.known.said != known.said:
                    self._show(replace(old, known=known, held=False))

    def withdraw(self, recording: Recording) -> None:
        """Stops showing a video whose file has changed. The venue keeps its dives."""
        with self.lock:
            self.dives = {at: d for at, d in self.dives.items() if d.recording is not recording}
            recording.video_id, recording.note = None, ""
            self.version += 1

    def _judge(self, tables: Tables, dive_id: int, recording: Recording, found: Analysis) -> Shown:
        known = tables.dive(dive_id)
        assert known
        # Another model's evidence may be of no use to this one, and the dive is still shown.
        tries = ([(known, each)] for each in (found, replace(found, evidence=None)))
        judged = next(pair[1] for each in tries for pair in judge_known(self.scorer, each))
        put_judged(tables, known, judged)
        return Shown(known, recording, found, judged)

    def _stamped(self, shown: Shown) -> Shown:
        self.version += 1
        return replace(shown, version=self.version)

    def _show(self, shown: Shown) -> None:
        self.dives[shown.known.id] = self._stamped(shown)
        self.roster.enrol(shown.known.diver)
        if self.order:
            self._rotate()
        self.stirred.set()

    def _rotate(self) -> None:
        dives = self.filmed()
        now = zip(dives, turns(self.order, (dive.known for dive in dives)), strict=True)
        moved = [(dive, turn) for dive, turn in now if turn != dive.known.turn]
        if moved:
            with self.venue.writing() as tables:
                for dive, turn in moved:
                    tables.set(dive.known.id, turn=turn)
        for dive, turn in moved:
            known = replace(dive.known, turn=turn)
            self.dives[known.id] = self._stamped(replace(dive, known=known))
