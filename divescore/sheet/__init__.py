"""A coach's sheet of marks: reading it, and finding the video and the dive that each row means."""

from divescore.sheet.marks import Mark, Sheet, pair_marks, unplaced, warn_unplaced
from divescore.sheet.reader import read_sheet

__all__ = ["Mark", "Sheet", "pair_marks", "read_sheet", "unplaced", "warn_unplaced"]
