"""A video is known by its content, so that renaming or moving it loses nothing."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from divescore.venue.dives import KnownDive

HEAD_BYTES, HEAD_DIGITS = 1 << 20, 24
SAMPLES, SAMPLE_BYTES = 16, 1 << 14


def video_id(path: Path, size: int | None = None) -> str | None:
    """A hash of the file's start and size, and then one of samples up to its end. Formats 1 and 2
    kept only the first. None if it cannot be read. With a `size`, it is as if it ended there."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as video:
                size, rest = size or path.stat().st_size, sha256()
                head = sha256(video.read(min(HEAD_BYTES, size)) + str(size).encode())
                for sample in range(1, SAMPLES + 1):
                    video.seek(max(size * sample // SAMPLES - SAMPLE_BYTES, 0))
                    rest.update(video.read(min(SAMPLE_BYTES, size)))
            return head.hexdigest()[:HEAD_DIGITS] + rest.hexdigest()[:HEAD_DIGITS]
    return None


def aliases(identity: str) -> tuple[str, str]:
    """What a venue may know this video as."""
    return identity, identity[:HEAD_DIGITS]


def locate_videos(dives: Iterable[KnownDive], near: Sequence[Path]) -> dict[str, Path]:
    """The dives' videos by id: where they last were, among those `near`, or beside those."""
    wanted = {dive.video_id: dive.video for dive in dives}
    folders = dict.fromkeys(video.parent for video in near)
    beside = (folder / last.name for folder in folders for last in wanted.values())
    found: dict[str, Path] = {}
    for places in (wanted.values(), near, beside):
        for path in places:
            if len(found) < len(wanted) and (identity := video_id(path)):
                found = {each: path for each in aliases(identity) if each in wanted} | found
    return found
