"""Propose dives without any training: a diver is the thing that falls at g and then vanishes.

`registration` and `exposure` steady the frames, `blobs` finds what moves in them, and `shot`
remembers it all. `parabolas` fits paths to the blobs, `retime` follows them through slow motion,
`flights` weighs them, and `search` settles which of the `rivals` to keep.
"""

from divescore.find.proposal import Arc, Proposal, RegisteredFrame
from divescore.find.stream import find_proposals

__all__ = ["Arc", "Proposal", "RegisteredFrame", "find_proposals"]
