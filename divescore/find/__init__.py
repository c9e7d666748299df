"""Propose dives without any training: a diver is the thing that falls at g and then vanishes.

`camera` registers frames, `blobs` finds what moves in them, and `shot` remembers both.
`parabolas` fits paths to the blobs, `flights` weighs them, and `search` settles which to keep.
"""

from divescore.find.proposal import Arc, Proposal, RegisteredFrame
from divescore.find.stream import find_proposals

__all__ = ["Arc", "Proposal", "RegisteredFrame", "find_proposals"]
