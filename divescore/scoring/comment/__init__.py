"""A dive in words: a coach's, from what was measured, or in the manner of television."""

STYLES = ("coach", "broadcast")
