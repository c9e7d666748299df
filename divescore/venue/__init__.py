"""A coach's dives and marks at one pool, and what is learned from them.

`open_venue(name).dives()` reads it, and loads neither the model nor a decoder. `recall` meets a
video's dives with those that are known, `fit` learns from the marks, and `calibrate` writes.
"""

from divescore.venue.dives import KnownDive, Said
from divescore.venue.location import open_venue, venue_path
from divescore.venue.store import Venue

__all__ = ["KnownDive", "Said", "Venue", "open_venue", "venue_path"]
