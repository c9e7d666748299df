"""Find video files and read them as small upright frames.

The decoder is imported on first use, so that listing files costs no start-up time.
"""

import sys
from typing import TYPE_CHECKING, Any

from divescore.video.files import UnreadableVideo, list_videos
from divescore.video.macos import load_quietly

if TYPE_CHECKING:
    from divescore.video.reader import Frame, Video

__all__ = ["Frame", "UnreadableVideo", "Video", "list_videos"]

if sys.platform == "darwin":
    load_quietly()


def __getattr__(name: str) -> Any:
    if name in ("Frame", "Video"):
        from divescore.video import reader

        return getattr(reader, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
