"""When a video was filmed, by its own tags."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path

from divescore.video.files import UnreadableVideo
lazy from divescore.video.container import open_container

# Apple's tag and QuickTime's older one, both in the time zone of the filming.
LOCAL_TAGS = ("com.apple.quicktime.creationdate", "date")
ANDROID_TAGS = ("com.android.", "com.samsung.android.")
# A clock that was never set starts in 1904, 1970, 1980, 2000 or 2001.
FIRST_REAL_YEAR = 2002


def recorded_at(path: Path) -> datetime | None:
    """The date and time of the first frame, without a zone, or None if the tags do not say.

    It is the time at the pool where the tags give its zone, and otherwise this machine's.
    """
    try:
        with open_container(path) as container:
            tags = {name.lower(): text for name, text in container.metadata.items()}
            length = timedelta(microseconds=container.duration or 0)
        return _first_frame(tags, length)
    except UnreadableVideo, OSError, OverflowError, ValueError:
        return None


def _first_frame(tags: Mapping[str, str], length: timedelta) -> datetime | None:
    for name in LOCAL_TAGS:
        if local := _moment(tags.get(name, "")):
            in_utc = tags[name].endswith("Z")  # which says nothing of where it was
            return (local.astimezone() if in_utc else local).replace(tzinfo=None)
    created = _moment(tags.get("creation_time", ""))
    if created is None or created.tzinfo != UTC:  # AVI and DV cameras write their own clock
        return created and created.replace(tzinfo=None)
    if any(name.startswith(ANDROID_TAGS) for name in tags):
        created -= length  # Android stamps a file as it closes it
    offset = next((text for name, text in tags.items() if name.endswith(".utc_offset")), "")
    there = _moment(f"{created:%Y-%m-%dT%H:%M}{offset}")
    return created.astimezone(there.tzinfo if there else None).replace(tzinfo=None)


def _moment(text: str) -> datetime | None:
    """An ISO date with its time of day."""
    try:
        # FFmpeg joins with semicolons the values of a tag that a file holds twice.
        moment = datetime.fromisoformat(text.split(";")[0].strip())
    except ValueError:
        return None
    return moment if ":" in text and moment.year >= FIRST_REAL_YEAR else None
