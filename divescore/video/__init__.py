"""Find video files and read them as small upright frames.

The decoder is imported on first use, so that listing files costs no start-up time.
"""

import sys

from divescore.video.files import UnreadableVideo, list_videos
from divescore.video.macos import load_quietly
lazy from divescore.video.reader import Frame, Video

__all__ = ["Frame", "UnreadableVideo", "Video", "list_videos"]

if sys.platform == "darwin":
    load_quietly()
