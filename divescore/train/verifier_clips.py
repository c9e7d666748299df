"""Videos for the verifier to learn from: simulated dives, and more of what is no dive."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from divescore.files import replacing
from divescore.find.playback import Playback
from divescore.train.filmed import rough_frames, rough_shoot
from divescore.train.loop import Report
from divescore.train.simulate.damage import dimmed
from divescore.train.simulate.video import Turn
from divescore.venue.identity import video_id
from divescore.video import Video
from divescore.video.writer import write_video

LONGEST_COPY_S = 15.0


def _playback(turn: Turn, rng: np.random.Generator) -> Playback:
    """Most clips are in real time, some have a phone's slow section, and a few are sped up."""
    slowdown = float(rng.choice([1, 4, 8, 0.5], p=(0.7, 0.12, 0.12, 0.06)))
    if slowdown <= 1:
        return Playback(slowdown)
    from_s = turn.entry_s - rng.uniform(0.4, 1.4)
    return Playback(slowdown, from_s, from_s + slowdown * rng.uniform(0.8, 1.8))


def simulated_clips(
    scenes: Sequence[np.ndarray], count: int, seed: int, folder: Path, report: Report
) -> dict[Path, float | None]:
    """Rough clips, filmed unless an earlier run has, each with the time of its entry."""
    clips: dict[Path, float | None] = {}
    folder.mkdir(exist_ok=True)
    for index in range(count):
        rng, path = np.random.default_rng([seed, index, 0, 2]), folder / f"{index}.mp4"
        shoot, turn = rough_shoot(scenes, rng)
        playback = _playback(turn, rng)
        if not path.exists():
            shown_s = np.arange(0, playback.after(0.0, turn.entry_s + 1.3), 1 / 30)
            # Video slowed in an editor shows each frame several times.
            ticks, shown = np.unique(np.round(playback.between(0.0, shown_s) * 30), False, True)
            pictures = rough_frames(shoot, turn, ticks / 30, rng)
            with replacing(path) as draft, draft.open("wb") as stream:
                write_video(stream, (pictures[at] for at in shown), crf=int(rng.integers(22, 36)))
        clips[path] = float(playback.after(0.0, turn.entry_s))
        report("clips", index + 1, count, {})
    return clips


def altered_copies(videos: Sequence[Path], seed: int, folder: Path, report: Report) -> list[Path]:
    """Each video mirrored and dimmed, in real time and at another speed: a few real things that
    are not dives must stand for many."""
    copies = []
    folder.mkdir(exist_ok=True)
    for index, video in enumerate(videos):
        rng = np.random.default_rng([seed, index, 0, 3])
        for slowdown in (1, rng.choice([0.5, 2, 4])):
            copies.append(
                folder / f"{video.stem[:40]}.{(video_id(video) or '')[:8]}x{slowdown:g}.mp4"
            )
            if not copies[-1].exists():
                with Video(video) as opened:
                    frames = list(opened.frames(to_s=LONGEST_COPY_S))
                height, width = frames[0].pixels.shape[:2]
                size = (width // 2 * 2, height // 2 * 2)
                pictures = dimmed([cv2.resize(f.pixels[:, ::-1], size) for f in frames], 0.25, rng)
                times_s = np.array([frame.time_s for frame in frames])
                shown = times_s.searchsorted(np.arange(0, times_s[-1], 1 / 30 / slowdown))
                with replacing(copies[-1]) as draft, draft.open("wb") as stream:
                    write_video(stream, (pictures[at] for at in shown), crf=28)
        report("negatives", index + 1, len(videos), {})
    return copies
