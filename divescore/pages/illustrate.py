"""A dive's pictures for a page, from one more reading of its video."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from divescore.analyse.analysis import Analysis, Geometry
from divescore.pages.framing import from_scene, placed
from divescore.pages.media import SAME_FRAME_S, Loop, encode_loop, read_dive
from divescore.pages.moments import Moment, moments
from divescore.pages.strobe import Strobe
from divescore.rows import Row
from divescore.video import Frame

STILL_PX, STILL_M = 400, 2.7  # the side of a still, which holds a stretched body
JPEG_QUALITY = 82


@dataclass(frozen=True)
class Still:
    """A square of one frame, with nothing drawn on it."""

    moment: Moment
    jpeg: bytes
    joints: np.ndarray  # (N, 2) the moment's, in shares of the side


@dataclass(frozen=True)
class Illustration:
    loop: Loop
    cover_jpeg: bytes  # the whole flight, or else one frame of it
    stills: list[Still]


def illustrate(video: Path, analysis: Analysis, row: Row) -> Illustration:
    """A dive that was not scored has nothing drawn on it, since its track is not to be trusted."""
    geometry, frames = analysis.geometry, read_dive(video, analysis)
    if geometry is None or row.score is None:
        return _plain(frames, analysis)
    strobe, stills = Strobe(geometry), []

    def keep(moment: Moment, frame: Frame) -> None:
        stills.append(_still(geometry, moment, frame.pixels))

    wanted = [(time_s, partial(strobe.add, index)) for index, time_s in enumerate(strobe.times_s)]
    wanted += [(moment.time_s, partial(keep, moment)) for moment in moments(geometry, row)]
    loop = encode_loop(_handing_out(frames, wanted), analysis)
    return Illustration(loop, _jpeg(strobe.picture()), stills)


def _plain(frames: Iterable[Frame], analysis: Analysis) -> Illustration:
    aloft: list[Frame] = []
    middle_s = (analysis.takeoff_s + (analysis.entry_s or analysis.takeoff_s)) / 2
    loop = encode_loop(_handing_out(frames, [(middle_s, aloft.append)]), analysis)
    size = np.array(aloft[0].pixels.shape[1::-1])
    size = np.ceil(size * min(2 * STILL_PX / size.max(), 1)).astype(int).tolist()
    cover = cv2.resize(aloft[0].pixels, size, interpolation=cv2.INTER_AREA)
    return Illustration(loop, _jpeg(cover), [])


def _handing_out(
    frames: Iterable[Frame], wanted: Iterable[tuple[float, Callable[[Frame], None]]]
) -> Iterator[Frame]:
    """The same frames, of which those at the wanted times are shown to their takers on the way."""
    waiting = deque(sorted(wanted, key=lambda each: each[0]))
    for frame in frames:
        while waiting and frame.time_s > waiting[0][0] - SAME_FRAME_S:
            waiting.popleft()[1](frame)
        yield frame


def _still(geometry: Geometry, moment: Moment, pixels: np.ndarray) -> Still:
    """It is upright as the frame is, and moves or shrinks to stay within it."""
    sides, to_shares = np.array(pixels.shape[1::-1]), from_scene(geometry, moment.time_s)
    to_pixels = to_shares * sides[:, None]
    shape = np.hypot(*to_pixels[:, :2].T) * (geometry.aspect, 1)
    window = shape * STILL_M * geometry.track.px_per_m
    window = np.maximum(window * min(1, *(sides / window)), 1).astype(int)
    corner = (placed(to_pixels, moment.centre) - window / 2).clip(0, sides - window).astype(int)
    (left, top), (right, bottom) = corner, corner + window
    scaling = cv2.INTER_AREA if window.min() > STILL_PX else cv2.INTER_CUBIC
    square = cv2.resize(pixels[top:bottom, left:right], (STILL_PX,) * 2, interpolation=scaling)
    return Still(moment, _jpeg(square), (placed(to_pixels, moment.joints) - corner) / window)


def _jpeg(picture: np.ndarray) -> bytes:
    quality = [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY]
    return cv2.imencode(".jpg", picture[..., ::-1], quality)[1].tobytes()
