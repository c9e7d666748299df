"""What scoring can say in a row's `note`."""

from enum import StrEnum


class Note(StrEnum):
    NO_DIVE = (
        "no dive found: film the whole flight, "
        "with the diver a tenth of the picture's length or more"
    )
    UNCLEAR_HEIGHT = "the flight does not show the height clearly: give --height"
    OTHER_HEIGHT = "the flight looks like one from {:g} m"
    UNSURE_DIVE = "unsure of the dive, perhaps {} or {}: give --dive"
    OTHER_DIVE = "announced as {}, but the video looks like {}"
    NO_DD = "the table has no DD for it from {:g} m: give one in a sheet"
    SPEED_CHANGES = "the video's speed seems to change in flight, so nothing is timed"
    JOINED_LATE = "the video cuts to this view after the take-off, which is not judged"
    FLIGHT_HIDDEN = "part of the flight is hidden, or out of the picture"
    ENTRY_UNCLEAR = "the entry is too unclear to measure its angle, so the range is wider"
    SPLASH_UNSEEN = "the splash is hidden or out of the picture, so a usual one is assumed"
    UNFAMILIAR = "scored from the body's geometry alone: divescore calibrate fits it to this pool"
    ELSEWHERE = "this does not look like the venue's marked footage: mark some dives from this view"
