"""The tag by which a clip says which dive of which video it was cut from."""

import logging
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

lazy from divescore.venue.identity import video_id

log = logging.getLogger(__name__)

TAG = "divescore clip of {} at {:.2f} s"
_TAG = re.compile(rb"divescore clip of ([0-9a-f]+) at (\d+\.\d\d) s")
LONGEST_INDEX_BYTES = 10**6


def clip_tag(path: Path) -> tuple[str, float] | None:
    """The video and time of which divescore cut this file, from the index at its start."""
    with suppress(OSError):
        if path.suffix.lower() == ".mp4" and path.is_file():
            with path.open("rb") as file:
                file.seek(int.from_bytes(file.read(4)))
                size, kind = int.from_bytes(file.read(4)), file.read(4)
                index = file.read(min(size, LONGEST_INDEX_BYTES)) if kind == b"moov" else b""
            if found := _TAG.search(index):
                return found[1].decode(), float(found[2])
    return None


def without_own_clips(videos: list[Path], beside: Iterable[Path] = ()) -> list[Path]:
    """Without those that were cut from another of them, or from one `beside`: a dive would
    count twice."""
    sources = {video: tag[0] for video in videos if (tag := clip_tag(video))}
    if not sources:
        return videos

    present = {video_id(video) for video in {*videos, *beside} - sources.keys()}
    kept = [video for video in videos if video not in sources or sources[video] not in present]
    if cut := len(videos) - len(kept):
        log.warning("Note: passed over %d of divescore's own clips of these videos", cut)
    return kept
