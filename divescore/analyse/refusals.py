"""Why a dive that was found cannot be judged, in words for the user."""

from enum import StrEnum


class Refusal(StrEnum):
    ENDS_IN_AIR = "the video ends or cuts before the entry: film the splash too"
    TAKE_OFF_UNSEEN = "the take-off is not shown: film from the board's tip on"
    TOO_SMALL = "the diver is too small in the picture: move closer or zoom in"
    TOO_HEAD_ON = "the view is too head-on: film from the side of the board"
    JUMP = "a jump, which has no dive number or DD"
    LINE_UP = "a line-up, which has no dive number or DD"
    TOO_FAR_OUT = "a leap that lands too far out to be a dive from a board"
    PAIR = "a synchronised pair, which divescore does not judge"
    FAILED = "divescore failed on this dive, which is a fault of its own: please report it"
