"""A judge for springboard and platform diving."""
