"""Which column of a sheet holds what."""

import re
from collections.abc import Iterator, Sequence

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
    "comment": ("comment", "comments"),
}
# These count only in a sheet that has none of the above for the same thing.
OTHER_HEADINGS = {
    "file": ("video_name", "clip_name"),
    "time": ("entry_time", "video_time"),
    "diver": ("athlete_name",),
    "dive": ("dive_code", "dive_num"),
    "height": ("board_height",),
    "score": ("marks", "judge_score", "judges_score"),
    "total": ("total_score", "total_points"),
}
# The other columns of divescore's own CSV are its guesses, which it must never learn from.
OWN_HEADINGS = {
    "file": "file",
    "entry_s": "time",
    "diver": "diver",
    "recorded": "recorded",
    "coach_dive": "dive",
    "coach_height_m": "height",
    "coach_score": "score",
    "coach_comment": "comment",
}
COACH_COLUMNS = tuple(name for name in COLUMNS if name.startswith("coach_"))

_OWNER = r"^(coach_s|coachs?|my)_"
_UNIT = (
    r"(_([01]_(to_)?|out_of_|of_|max_)?10"
    r"|(_in)?_(m|met(er|re)s|s|secs?|seconds|(hh?_)?(mm?|min)_(ss|sec)))$"
)
_MEANINGS, _OTHER_MEANINGS = (
    {heading: meaning for meaning, headings in table.items() for heading in headings}
    for table in (HEADINGS, OTHER_HEADINGS)
)


def key(heading: str) -> str:
    """A heading without its case and punctuation: "Height (m)" is height_m."""
    return "_".join(re.findall(r"[^\W_]+", heading.lower()))


def is_own(header: Sequence[str]) -> bool:
    """Whether divescore wrote this header, even if some columns have since been deleted."""
    keys, coachs = set(map(key, header)), {"coach_score", "coach_dive", "coach_height_m"}
    if keys & {"score_low", "score_high"} or keys >= {"dive_name", "status"}:
        return True
    # A person may head a column of their own "Coach Score", but would not spell all as we do.
    spelled = "file" in header and coachs.intersection(header)
    return bool(keys & coachs and (spelled or keys & {"entry_s", "dive_name", "commentary"}))


def meanings(header: Sequence[str]) -> list[str | None]:
    """For each column a key of HEADINGS, a judge (j1, j2...), or None for anything else.

    Where several columns could hold one thing, those with the plainest heading do.
    """
    own = is_own(header)
    found = [(_own_meaning if own else _meaning)(key(heading)) for heading in header]
    plainest = dict(sorted(found, key=lambda pair: -pair[1]))
    return [meaning if doubt == plainest[meaning] else None for meaning, doubt in found]


def _meaning(heading: str) -> tuple[str | None, int]:
    """With how far the heading is from a plain one. "Coach Score" wins even over "Score"."""
    bare = re.sub(_OWNER, "", heading)
    for doubt, name in enumerate((bare, re.sub(_UNIT, "", bare))):
        judge = re.fullmatch(r"j(?:udge)?_?(\d+)", name)
        meaning = f"j{judge[1]}" if judge else _MEANINGS.get(name)
        if meaning and bare == heading:
            return meaning, doubt
        if meaning in ("score", "dive", "height", "comment"):
            return meaning, -1
    return _OTHER_MEANINGS.get(name) if bare == heading else None, 2


def _own_meaning(heading: str) -> tuple[str | None, int]:
    if heading in OWN_HEADINGS:
        return OWN_HEADINGS[heading], -2
    meaning, doubt = _meaning(heading)
    # An added "Points" or "Mark" may well be worked out from the guesses beside it.
    guess = heading in COLUMNS or (meaning in ("score", "total", "dive", "dd") and doubt >= 0)
    return None if guess or meaning not in HEADINGS else meaning, doubt


def unread(header: Sequence[str]) -> Iterator[str]:
    """A warning for each column that seems to hold something that the sheet otherwise lacks."""
    found, keys = meanings(header), list(map(key, header))
    if is_own(header):
        if "dive" in keys and "dive" not in found and not {"dive_name", "entry_s"} & set(keys):
            yield "beside coach_score, dive is taken for divescore's guess: head it coach_dive"
        return
    lacking = {"score", "time", "dive", "height", "diver"}.difference(found)
    if {"j1", "total"}.intersection(found):
        lacking.discard("score")
    for heading, name, meaning in zip(header, keys, found, strict=True):
        likely = [each for each in map(_MEANINGS.get, name.split("_")) if each in lacking]
        if likely and not meaning:
            yield f"column {heading!r} is not read: if it holds the {likely[0]}, head it so"


def is_header(cells: Sequence[str]) -> bool:
    found = set(meanings(cells)) - {None}
    return "file" in found and len(found) > 1
