"""The multitask network: one frozen backbone under the branches and heads that we train.

Workers use `Model`, `poses` and `reading`, so those three import no torch.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from divescore.network.poses import Poses
from divescore.network.reading import Reading

PoseModel = Callable[[np.ndarray], Poses]


@dataclass(frozen=True)
class Model:
    """What a dive's analysis may ask of the network."""

    pose: PoseModel  # (N, H, W, 4) crops to the body in each
    describe: Callable[[np.ndarray], np.ndarray]  # (N, H, W, 3) pictures to (N, 448) features
    temporal: Callable[[np.ndarray], Reading]  # a track's signals to what they show
    verifier: Callable[[np.ndarray], float]  # an arc's signs to the chance that it is a dive
