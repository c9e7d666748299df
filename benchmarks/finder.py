"""Measure the arc finder on real footage: recall, timing, extra proposals and speed.

python benchmarks/finder.py DATA [SET ...]
"""

import argparse
import csv
import time
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from divescore.find import Arc, find_proposals
from divescore.video import Video, list_videos

SETS = ("london-1-2", "london-3-5", "as_published", "ucf", "broadcast", "phone", "no_dive")
TOLERANCE_S = 0.25


@dataclass(frozen=True)
class Clip:
    path: Path
    takeoff_s: float = np.nan
    entry_s: float = np.nan


def clips_of(data: Path, name: str) -> list[Clip]:
    if name == "no_dive":
        return [Clip(path) for path in list_videos([data / name])]
    folder = data / ("other_pools" if name in ("ucf", "broadcast", "phone") else "london")
    with (folder / "labels.csv").open(encoding="utf-8") as file:
        rows = {row["file"]: row for row in csv.DictReader(file)}

    def clip(row: dict[str, str]) -> Clip:
        times_s = (float(row[column] or "nan") for column in ("takeoff_s", "entry_s"))
        return Clip(folder / row["file"], *times_s)

    if name == "as_published":
        paths = list_videos([folder / name])
        return [padded(path, clip(rows[f"videos/{path.stem}.mp4"])) for path in paths]
    if name.startswith("london"):
        first, last = name.split("-")[1:]
        return [clip(row) for row in rows.values() if first <= row["fold"] <= last]
    return [clip(row) for file, row in rows.items() if file.startswith(name)]


def padded(path: Path, plain: Clip) -> Clip:
    """A published AVI is the labelled clip behind a black lead-in."""
    with Video(path) as long, Video(plain.path) as short:
        lead_s = long.duration_s - short.duration_s
    return Clip(path, plain.takeoff_s + lead_s, plain.entry_s + lead_s)


def propose(path: Path) -> tuple[list[Arc], np.ndarray]:
    """A file's arcs, and its seconds of video, of reading and of finding."""
    began = time.process_time()
    with Video(path) as video:
        frames = list(video.frames())
    read = time.process_time()
    arcs = [proposal.arc for proposal in find_proposals(frames)]
    return arcs, np.array([frames[-1].time_s, read - began, time.process_time() - read])


def report(name: str, clips: list[Clip]) -> None:
    errors_s, missed, extra, aloft, seconds = [], [], 0, 0, np.zeros(3)
    for clip in clips:
        arcs, spent = propose(clip.path)
        seconds += spent
        right = [arc for arc in arcs if abs(arc.end_s - clip.entry_s) <= TOLERANCE_S]
        if right:
            errors_s.append((right[0].start_s - clip.takeoff_s, right[0].end_s - clip.entry_s))
        elif not np.isnan(clip.entry_s):
            missed.append(clip.path.name)
        elif not np.isnan(clip.takeoff_s):
            right = [arc for arc in arcs if not arc.entered]
            aloft += bool(right)
        extra += len(arcs) - bool(right)

    print(f"{name}: {len(clips)} clips, {seconds[0]:.0f} s, {extra} extra proposals")
    if errors_s or missed:
        print(f"  entry within {TOLERANCE_S} s: {len(errors_s)} of {len(errors_s) + len(missed)}")
    if missed:
        print("  missed:", *missed)
    if unfinished := sum(np.isnan(c.entry_s) and not np.isnan(c.takeoff_s) for c in clips):
        print(f"  seen to end in the air: {aloft} of {unfinished}")
    for label, errors in zip(("take-off", "entry"), np.transpose(errors_s), strict=False):
        low, median, high = np.nanpercentile(errors, (5, 50, 95))
        print(f"  {label} error: median {median:+.2f} s, 90% from {low:+.2f} to {high:+.2f}")
    reading, finding = seconds[1:] / seconds[0]
    print(f"  CPU seconds a second: {reading:.3f} to read, {finding:.3f} to find")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of real footage")
    parser.add_argument("sets", nargs="*", help=f"any of {', '.join(SETS)}; all by default")
    arguments = parser.parse_args()
    if unknown := set(arguments.sets) - set(SETS):
        parser.error(f"no such set: {', '.join(sorted(unknown))}")
    cv2.setNumThreads(1)
    for name in arguments.sets or SETS:
        report(name, clips_of(arguments.data, name))


if __name__ == "__main__":
    main()
