"""What a row's `note` can say. Being listed, these can be told from a coach's words."""

import re
from enum import StrEnum


class Note(StrEnum):
    NO_DIVE = (
        "no dive found: film the whole flight, "
        "with the diver a tenth of the picture's length or more"
    )
    ENDS_IN_AIR = "the video ends or cuts before the entry: film the splash too"
    TAKE_OFF_UNSEEN = "the take-off is not shown: film from the board's tip on"
    TOO_SMALL = "the diver is too small in the picture: move closer or zoom in"
    TOO_HEAD_ON = "the view is too head-on: film from the side of the board"
    JUMP = "a jump, which has no dive number or DD"
    LINE_UP = "a line-up, which has no dive number or DD"
    PAIR = "a synchronised pair, which divescore does not judge"
    UNCLEAR_HEIGHT = "the flight does not show the height clearly: give --height"
    OTHER_HEIGHT = "the flight looks like one from {:g} m"
    UNSURE_DIVE = "unsure of the dive, perhaps {} or {}: give --dive"
    OTHER_DIVE = "announced as {}, but the video looks like {}"
    NO_DD = "the table has no DD for it from {:g} m: give one in a sheet"
    SPEED_CHANGES = "the video's speed seems to change in flight, so nothing is timed"
    JOINED_LATE = "the video cuts to this view after the take-off, which is not judged"
    UNFAMILIAR = "scored from the body's geometry alone: divescore calibrate fits it to this pool"
    ELSEWHERE = "this does not look like the venue's marked footage: mark some dives from this view"
    MISSING = "the file does not exist, or is a link to one that moved"
    FORBIDDEN = "you do not have permission to read it"
    FOLDER = "this is a folder, not a video"
    NOT_ORDINARY = "this is not an ordinary file"
    EMPTY = "the file is empty; copy it from the camera again"
    UNOPENED = "it cannot be opened ({})"
    NOT_VIDEO = "this is not a video, or its recording or copying was interrupted"
    NO_PICTURE = "the file holds no moving picture; it may be sound only"
    UNSUPPORTED = "its video format is not supported; export it as an H.264 MP4"
    TOO_LARGE = "the picture is {}x{}, beyond the limit of {} pixels a side; export it smaller"
    UNDECODED = "none of its pictures can be decoded; copy or export it again"
    CUT_SHORT = "the file is cut short at {:.1f} s of {:.1f} s; copy it from the camera again"
    DAMAGED = "the file is damaged at {:.1f} s, so a dive after that may be missed"
    CRASHED = "reading it stopped abruptly: it may be damaged, or memory may have run out"
    KEPT = "kept from an earlier run for its typed cells"
    SHEET_DIFFERS = "the sheet has {} {}"


def _pattern(note: Note) -> str:
    """A blank in brackets is the system's words, and any other is one word."""
    escaped = re.escape(note).replace(re.escape("({})"), r"\(.*?\)")
    return re.sub(r"\\{.*?}", r"[^\\s;]+", escaped)


_OURS = re.compile("|".join(map(_pattern, Note)))


def join_notes(*notes: str) -> str:
    return "; ".join(dict.fromkeys(filter(None, notes)))


def typed_into(note: str) -> str:
    """What is left of a note without divescore's own words."""
    return join_notes(*(part.strip() for part in _OURS.sub("", note).split(";")))
