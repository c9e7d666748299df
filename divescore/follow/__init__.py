"""Follows the diver along an arc, frame by frame, and reads the turn of the body."""

from divescore.follow.track import Track, follow

__all__ = ["Track", "follow"]
