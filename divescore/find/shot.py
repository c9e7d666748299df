"""The recent past of one unbroken shot: its frames, its camera's path and its blobs."""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from divescore.find.blobs import BLOB, MAX_BLOBS, find_blobs
from divescore.find.camera import Similarity, View
from divescore.find.registration import register
from divescore.video import Frame
from divescore.video.picture import LIT_LEVEL

TICK_S = 1 / 15  # motion is measured this often: a diver has moved, and the scene has not
SPANS = (1, 4, 8)  # ticks between the views compared: slow motion needs more to show a change
PAUSE_S = 1.5  # a longer gap between frames is a stopped camera
# (age, interval) in seconds. Only slow motion needs old frames, and it needs fewer of them.
KEPT_FRAMES = ((7.5, 0.0), (16.0, 0.13), (45.0, 0.4))


_NO_BLOBS = np.zeros(MAX_BLOBS, BLOB)


@dataclass
class KeyFrame:
    """A frame in which motion was measured, in the pixels of its View."""

    tick: int  # counts time, and so leaps where frames are missing or repeated
    time_s: float
    to_previous: Similarity
    light_changed: bool = False
    blobs: dict[int, np.ndarray] = field(default_factory=dict)  # by span


@dataclass(frozen=True)
class BlobTable:
    """T keyframes of K blobs each, in the coordinates of one of them."""

    time_s: np.ndarray  # (T,)
    centre: np.ndarray  # (T, K) complex
    extent: np.ndarray  # (T, K)
    mass: np.ndarray  # (T, K), 0 where there is no blob

    def __getitem__(self, rows: slice | np.ndarray) -> BlobTable:
        return BlobTable(self.time_s[rows], self.centre[rows], self.extent[rows], self.mass[rows])

    @staticmethod
    def join(tables: list[BlobTable]) -> BlobTable:
        return BlobTable(
            *map(np.concatenate, zip(*(vars(t).values() for t in tables), strict=True))
        )


class Shot:
    """Takes frames until a cut, and forgets all but the last few seconds."""

    def __init__(self, first: Frame, previous: Frame | None = None) -> None:
        view = View(first.pixels)
        self.start_s = first.time_s
        self.follows_cut = previous is not None and bool(previous.pixels.mean() > LIT_LEVEL)
        self.to_frame = view.to_frame
        self.frames = [first]
        self.keyframes = [KeyFrame(0, first.time_s, Similarity())]
        self._views = {span: deque([(self.keyframes[0], view)], maxlen=3) for span in SPANS}

    @property
    def end_s(self) -> float:
        return self.keyframes[-1].time_s

    @property
    def remembered_s(self) -> float:
        return self.keyframes[0].time_s

    def add(self, frame: Frame) -> bool:
        """Take the next frame, or return False if it belongs to another shot."""
        last = self.keyframes[-1]
        gap_s = frame.time_s - last.time_s
        if gap_s >= 0.87 * TICK_S:  # with room for rounded timestamps
            view = View(frame.pixels)
            registered = register(view, self._views[1][-1][1], last.to_previous)
            if registered is None or gap_s > PAUSE_S:
                # Frames since the last keyframe may lie on either side of the cut.
                self.frames = [kept for kept in self.frames if kept.time_s <= last.time_s]
                return False
            tick = last.tick + round(gap_s / TICK_S)
            self.keyframes.append(KeyFrame(tick, frame.time_s, *registered))
            vars(self).pop("_path", None)
            self._measure(view)
        elif frame.pixels.shape != self.frames[-1].pixels.shape:
            return False
        self.frames.append(frame)
        return True

    def forget(self, needed: Callable[[np.ndarray], np.ndarray]) -> None:
        """Thin out the older frames, and drop what is too old for any dive.

        `needed` says which of the frames' times to spare.
        """
        del self.keyframes[: self.index(self.end_s - KEPT_FRAMES[-1][0])]
        vars(self).pop("_path", None)
        slots: dict[tuple[float, float], Frame] = {}
        spared = needed(np.array([frame.time_s for frame in self.frames]))
        for frame, spare in zip(self.frames, spared, strict=True):
            for age_s, interval_s in KEPT_FRAMES:
                if self.end_s - frame.time_s <= age_s:
                    thinned = interval_s and not spare
                    slot = (age_s, frame.time_s // interval_s) if thinned else (0, frame.time_s)
                    slots.setdefault(slot, frame)
                    break
        self.frames = list(slots.values())

    def index(self, time_s: float) -> int:
        """The first keyframe at or after a time, or else the last."""
        return min(bisect_left(self.keyframes, time_s, key=_time_s), len(self.keyframes) - 1)

    def light_changes(self, from_s: float, to_s: float) -> bool:
        keyframes = self.keyframes[self.index(from_s) + 1 : self.index(to_s) + 1]
        return any(keyframe.light_changed for keyframe in keyframes)

    def poses(self, anchor_s: float) -> tuple[np.ndarray, np.ndarray]:
        """(T,) gains and shifts that carry each keyframe's pixels to those of the one at a time.

        They are composed afresh from the steps, so that no drift builds up over an hour.
        """
        gain, shift = self._path
        anchor = self.index(anchor_s)
        return gain / gain[anchor], (shift - shift[anchor]) / gain[anchor]

    @cached_property
    def _path(self) -> tuple[np.ndarray, np.ndarray]:
        """`poses` towards the oldest keyframe. It is dropped whenever the keyframes change."""
        steps = [(each.to_previous.gain, each.to_previous.shift) for each in self.keyframes]
        gains, shifts = np.array(steps, complex).T
        gain = np.cumprod(gains)
        return gain, np.cumsum(gain / gains * shifts)

    def carry(self, from_s: float, to_s: float) -> Similarity:
        """The map from the pixels of the keyframe at one time to those of the one at another."""
        first, last = sorted((self.index(from_s), self.index(to_s)))
        back = Similarity()
        for keyframe in self.keyframes[first + 1 : last + 1]:
            back = back @ keyframe.to_previous
        return back if from_s > to_s else back.inverse()

    def blobs(self, from_s: float, to_s: float, anchor_s: float, stride: int = 1) -> BlobTable:
        """The blobs every `stride` ticks between two times, in the pixels of `anchor_s`."""
        rows = [
            row
            for row in range(self.index(from_s), bisect_right(self.keyframes, to_s, key=_time_s))
            if self.keyframes[row].tick // stride != self.keyframes[row - 1].tick // stride
        ]
        gain, shift = (part[rows, None] for part in self.poses(anchor_s))
        keyframes = [self.keyframes[row] for row in rows]
        span = max(span for span in SPANS if stride % span == 0)
        tables = [keyframe.blobs.get(span, _NO_BLOBS) for keyframe in keyframes]
        blobs = np.array(tables, BLOB).reshape(-1, MAX_BLOBS)
        return BlobTable(
            np.array([keyframe.time_s for keyframe in keyframes]),
            gain * blobs["centre"] + shift,
            abs(gain) * blobs["extent"],
            abs(gain) ** 2 * blobs["mass"],
        )

    def _measure(self, view: View) -> None:
        """Find the blobs of the keyframes that now have a view on both sides."""
        newest = self.keyframes[-1]
        for span, views in self._views.items():
            if newest.tick // span == views[-1][0].tick // span:
                continue
            views.append((newest, view))
            if len(views) == 3:
                middle, seen = views[1]
                uneven = self.light_changes(views[0][0].time_s, newest.time_s)
                others = []
                for keyframe, other in (views[0], views[2]):
                    step = self.carry(middle.time_s, keyframe.time_s)
                    others.append((other.lit_like(seen, step.inverse()) if uneven else other, step))
                middle.blobs[span] = find_blobs(seen, *others)


def _time_s(keyframe: KeyFrame) -> float:
    return keyframe.time_s
