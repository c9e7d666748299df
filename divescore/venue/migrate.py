"""Venues of formats 1 and 2, which were safetensors files, become SQLite. The old file is kept."""

import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from filelock import FileLock

from divescore.analyse.codec import flatten
from divescore.files import replacing
from divescore.network.weights import SHIPPED, Stored, read_stored
from divescore.scoring.award.assess import Heads
from divescore.scoring.scorer import Scorer
from divescore.venue.analyses import CHANCES, put_arrays
from divescore.venue.dives import Said
from divescore.venue.location import is_old
from divescore.venue.recall import unfollowed
from divescore.venue.record import rescore
from divescore.venue.store import Venue

# What each format's columns of measurements were, in today's names.
_BODY = ("entry_angle_deg", "hips_at_entry_deg", "knees_deg", "tightest_deg")
_FLIGHT = ("splash_m2", "distance_m", "up_s", "down_s")
_CONFIDENCES = ("angle_confidence", "contact_confidence", "shape_confidence", "rise_confidence")
MEASUREMENTS = {1: (*_BODY, "held_knees_deg", *_FLIGHT), 2: (*_BODY, *_FLIGHT, *_CONFIDENCES)}
LEANS = 10  # format 1 has none


def migrate(old: Path, path: Path, write: bool) -> Venue:
    """Where it cannot be replaced, a reader is given a copy that lasts for this run."""
    try:
        _replace(old, path)
    except OSError:
        if write:
            raise
        folder = TemporaryDirectory()
        copy = Path(folder.name, path.name)
        _convert(read_stored(old, "venue"), copy)
        return Venue(copy, folder)
    return Venue(path)


def _replace(old: Path, path: Path) -> None:
    real = path.resolve()
    lock = real.with_name(f".{real.name}.lock")
    try:
        with FileLock(lock):
            if path.exists() and not is_old(path):
                return  # another process got here first
            if old == path:
                old.open("r+b").close()  # a file that was made read-only is left as it is
            stored = read_stored(old, "venue")
            with replacing(path) as draft:
                _convert(stored, draft)
                if old == path:
                    names = (
                        f"{real.name}.old{number if number > 1 else ''}" for number in count(1)
                    )
                    free = next(each for each in map(real.with_name, names) if not each.exists())
                    shutil.copy2(old, free)
    finally:
        with suppress(OSError):
            lock.unlink()


def _convert(old: Stored, path: Path) -> None:
    path.touch()
    venue, places = Venue(path), count()
    with venue.writing() as tables:
        for mark in old.facts["marks"]:
            tables.put_video(mark["video_id"], Path(mark["file"]), None)
            dive_id = tables.add_dive(mark["video_id"], mark["entry_s"])
            typed = {name: mark[name] for name in ("score", "height_m", "diver", "day")}
            tables.say(dive_id, Said(dive=mark["dive"] or "", **typed))
            tables.set(dive_id, fitted=mark["fitted"])
            if mark["seen"]:
                arrays = flatten(unfollowed(mark["entry_s"])) | _evidence(old, next(places))
                # Never the model in use, which finds more in a video than these formats kept.
                put_arrays(tables, dive_id, arrays, f"{old.facts['model']} migrated")
    weights = read_stored(SHIPPED, "model")
    rescore(venue, venue.dives(), Scorer(Heads.load(weights)), weights.checksum())


def _evidence(old: Stored, place: int) -> dict[str, np.ndarray]:
    arrays = {f"evidence.{name}": array[place].astype(float) for name, array in old.arrays.items()}
    measured = zip(
        MEASUREMENTS[old.facts["format"]], arrays.pop("evidence.measurements"), strict=True
    )
    arrays |= {f"evidence.measurements.{name}": value for name, value in measured}
    arrays.setdefault("evidence.line_deg", np.full(LEANS, np.nan))
    return arrays | {CHANCES: np.exp(arrays[CHANCES])}
