"""Which column of a sheet holds what."""

import re
from collections.abc import Sequence

from divescore.rows import COLUMNS

HEADINGS = {
    "file": ("file", "file_name", "filename", "video", "video_file", "clip", "path"),
    "time": ("entry_s", "time", "time_s", "timestamp"),
    "diver": ("diver", "diver_name", "name", "athlete"),
    "day": ("day", "date"),
    "dive": ("dive", "dive_no", "dive_number"),
    "position": ("position", "pos"),
    "height": ("height_m", "height", "board"),
    "dd": ("dd", "difficulty"),
    "score": ("score", "scores", "award", "awards", "mark"),
    "total": ("total", "points"),
    "comment": ("coach_comment", "comment", "comments"),
}
# The other columns of divescore's own CSV are its guesses, which it must never learn from.
OWN_HEADINGS = {
    "file": ("file",),
    "time": ("entry_s",),
    "diver": ("diver",),
    "day": HEADINGS["day"],
    "dive": ("coach_dive",),
    "height": ("coach_height_m",),
    "score": ("coach_score",),
    "comment": ("coach_comment",),
}
COACH_COLUMNS = tuple(name for name in COLUMNS if name.startswith("coach_"))


def key(heading: str) -> str:
    """A heading without its case and punctuation: "Height (m)" is height_m."""
    return "_".join(re.findall(r"[^\W_]+", heading.lower()))


def is_own(header: Sequence[str]) -> bool:
    """Whether divescore wrote this header, even if some columns have since been deleted."""
    keys = set(map(key, header))
    telltales = {*COACH_COLUMNS, "score_low", "score_high"} - {"coach_comment"}
    return bool(keys & telltales) or keys >= {"dive_name", "status"}


def meanings(header: Sequence[str]) -> list[str | None]:
    """For each column a key of HEADINGS, a judge (j1, j2...), or None for anything else."""
    own = is_own(header)
    known = {
        heading: meaning
        for meaning, headings in (OWN_HEADINGS if own else HEADINGS).items()
        for heading in headings
    }
    found = []
    for heading in map(key, header):
        judge = None if own else re.fullmatch(r"j(?:udge)?_?(\d+)", heading)
        found.append(f"j{judge[1]}" if judge else known.get(heading))
    return found


def is_header(cells: Sequence[str]) -> bool:
    found = set(meanings(cells)) - {None}
    return "file" in found and len(found) > 1
