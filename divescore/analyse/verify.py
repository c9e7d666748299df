"""The signs that a tracked arc is a dive, for the verifier to weigh."""

import math

import numpy as np

from divescore.anatomy import Phase
from divescore.find import Proposal
from divescore.network import PoseModel
from divescore.network.reading import Kind, Reading
from divescore.track.body import Track
from divescore.track.spin import STEP_S
from divescore.track.splash import aftermath


def _odds(chance: float) -> float:
    """A quarter of the log odds, up to the point where more certainty says nothing."""
    return math.atanh(np.clip(2 * chance - 1, -0.96, 0.96)) / 2


def signs_of(
    proposal: Proposal, track: Track, reading: Reading, steady: bool, pose: PoseModel
) -> np.ndarray:
    """Each spans about 1 or 2, and is greater for a dive. No one of them can be relied on."""
    steps = np.arange(len(track.times_s))
    flying = reading.flying(len(steps)) + 1e-9
    wet = track.wet[steps > reading.entry - 2].max()
    changes = proposal.arc.playback.changes(*track.times_s[[0, -1]])
    later = aftermath(proposal, track, reading.entry, pose)
    return np.array(
        [
            _odds(proposal.arc.confidence),
            _odds(1 - reading.kind[Kind.NO_ENTRY]),
            _odds(wet),
            1 if steady else 0.5 * changes,  # it fell as a body does, or the playback says why not
            wet / 2 if later is None else later[Phase.ENTRY :].sum(),  # a splash is left
            0 if later is None else -later[Phase.BOARD : Phase.ENTRY].sum(),  # a gymnast is
            -4 * min(np.average(track.wet, weights=flying), 0.25),  # a swimmer is wet throughout
            2 * np.average(track.poses.phase[:, Phase.FLIGHT], weights=flying),
            2 * np.average(track.spin[1], weights=flying),  # the trunk turns as one body's does
            2 * min((reading.entry - reading.takeoff) * STEP_S, 1),
        ]
    )
