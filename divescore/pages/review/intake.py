"""Brings videos' dives into the practice: as they are found, as videos land, and on request."""

import time
from collections.abc import Sequence
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

from divescore.analyse.analyser import Analyser, VideoAnalysis
from divescore.analyse.deduplicate import SAME_DIVE_S
from divescore.errors import DivescoreError
from divescore.output.table import clock
from divescore.pages.review.landing import Landing
from divescore.pages.review.practice import Practice, Recording
from divescore.venue.identity import video_id
from divescore.venue.recall import Met, known_in, missed, unfollowed
from divescore.venue.record import forget_unfound
from divescore.venue.refit import refresh, stale_videos, teaching
from divescore.video import UnreadableVideo, Video
from divescore.video.tags import recorded_at

LOOK_S = 0.5  # between looks at a watched folder
AT_A_TIME = 4  # videos of a backlog, so that one that lands does not wait behind them all


class Intake:
    def __init__(self, practice: Practice, analyser: Analyser) -> None:
        self._practice, self._analyser = practice, analyser

    def read(self, videos: Sequence[Path]) -> None:
        self._read({video: (place,) for place, video in enumerate(videos)})
        self._practice.activity = "Refitting earlier marks"
        self._refresh(self._stale(videos))
        self._practice.activity = ""

    def watch(self, paths: Sequence[Path]) -> None:
        """Takes the newest first, and never returns."""
        landing, stale = Landing(paths), None
        backlog: dict[Path, tuple[int, ...]] = {}
        for look in count():
            backlog |= {video: (look, place) for place, video in enumerate(landing.arrived())}
            if backlog:
                newest = sorted(backlog, key=backlog.__getitem__, reverse=True)[:AT_A_TIME]
                self._read({video: backlog.pop(video) for video in newest})
                continue
            names = ", ".join(video.name for video in landing.waiting[:2])
            self._practice.activity = f"Waiting for the rest of {names}" if names else ""
            if stale is None:
                stale = self._stale([each.path for each in self._practice.recordings])
            self._refresh([stale.pop()] if stale else [])
            time.sleep(LOOK_S)

    def add(self, recording: Recording, time_s: float) -> tuple[int, bool]:
        """The dive at about this time, and whether it is new to the practice."""
        if recording.video_id is None:
            raise DivescoreError(f"{recording.path.name} cannot be read")
        if recording.duration_s and time_s > recording.duration_s:
            raise DivescoreError(f"that video ends at {clock(recording.duration_s)}")
        found = self._analyser.analyse_at(recording.path, time_s) or unfollowed(time_s)
        for dive in self._practice.filmed():
            apart_s = abs(dive.known.entry_s - (found.entry_s or 0))
            if dive.known.video_id == recording.video_id and apart_s <= SAME_DIVE_S:
                if dive.known.said.not_a_dive:
                    self._practice.say(dive.known.id, {"not_a_dive": False})
                return dive.known.id, dive.known.said.not_a_dive
        dive_id = self._practice.take(recording, Met(found, added=True))
        self._practice.say(dive_id, {"not_a_dive": False})  # it may have been struck out before
        return dive_id, True

    def _stale(self, near: Sequence[Path]) -> list[Path]:
        practice = self._practice
        return list(stale_videos(teaching(practice.venue), practice.model_id, near).values())

    def _refresh(self, videos: Sequence[Path]) -> None:
        if videos:
            refresh(self._analyser, self._practice.venue, videos)
            self._practice.stirred.set()

    def _read(self, places: dict[Path, tuple[int, ...]]) -> None:
        with closing(self._analyser.analyse(places)) as videos:
            for number, video in enumerate(videos, 1):
                of = f" ({number} of {len(places)})" if len(places) > AT_A_TIME else ""
                self._practice.activity = f"Reading {video.path.name}{of}"
                self._take(self._open(video.path, places[video.path]), video)

    def _open(self, path: Path, place: tuple[int, ...]) -> Recording:
        practice, size, duration_s = self._practice, 0, None
        with suppress(OSError, UnreadableVideo), Video(path) as video:
            size, duration_s = path.stat().st_size, video.duration_s
        recording = Recording(path, video_id(path), size, place, recorded_at(path), duration_s)
        for old in practice.recordings:
            if old.video_id and old.path == path:
                # Some formats look whole at any length, and marks must follow one that grew.
                if recording.video_id and video_id(path, old.size) == old.video_id:
                    with practice.venue.writing() as tables:
                        tables.rename_video(old.video_id, recording.video_id)
                recording.place = old.place
                practice.withdraw(old)
            elif old.video_id and old.video_id == recording.video_id:  # a copy, or a new name
                recording.place = old.place
        practice.recordings.append(recording)
        return recording

    def _take(self, recording: Recording, video: VideoAnalysis) -> None:
        practice, identity = self._practice, recording.video_id
        taken: list[int] = []
        for found in video:
            if identity and found.entry_s is not None:
                taken.append(practice.take(recording, Met(found), taken))
        recording.note = str(video.fault or "")
        others = [d for d in known_in(practice.venue, identity) if d.id not in practice.dives]
        for met in missed(self._analyser, practice.venue, video.path, others):
            taken.append(practice.take(recording, met, taken))
        if identity and others and not video.fault:
            with practice.venue.writing() as tables:
                forget_unfound(tables, identity, list(practice.dives))
