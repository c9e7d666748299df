"""A long recording is searched in pieces, so that several workers can share it.

The pieces depend on the file alone, and so the rows do not depend on the workers.
"""

import math
from itertools import pairwise
from pathlib import Path

from divescore.errors import DivescoreError
lazy from divescore.video import Video

Piece = tuple[float, float]  # from and to, in seconds

WHOLE: Piece = (0.0, math.inf)
SHORTEST_S = 60.0  # each piece is read with some seconds of its neighbours
MOST_PIECES = 256
CLIP_BYTES = 2_000_000  # a smaller file is not worth opening to ask its length


def pieces_of(video: Path) -> list[Piece]:
    """A power of two of them, which divides evenly among most machines' cores."""
    try:
        if video.stat().st_size < CLIP_BYTES:
            return [WHOLE]
        with Video(video) as opened:
            length_s = opened.duration_s or 0
            if length_s < 2 * SHORTEST_S or not opened.seekable:
                return [WHOLE]
    except OSError, DivescoreError:  # the worker will say what is wrong
        return [WHOLE]
    count = min(2 ** int(math.log2(length_s / SHORTEST_S)), MOST_PIECES)
    # Phones write a keyframe each second, and a read that starts at one wastes nothing.
    starts_s = [float(round(length_s * index / count)) for index in range(count)]
    return list(pairwise([*starts_s, math.inf]))
