"""Why some or all of a video cannot be read, in words for the user."""

from enum import StrEnum


class Fault(StrEnum):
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
