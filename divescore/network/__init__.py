"""The multitask network: one frozen backbone under the branches and heads that we train.

Workers use `Senses`, `poses` and `reading`, so those three import no torch.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from divescore.network.poses import Poses
from divescore.network.reading import Reading

Look = Callable[[np.ndarray], Poses]


@dataclass(frozen=True)
class Senses:
    """What a dive's study may ask of the network."""

    look: Look  # (N, H, W, 4) crops to the body in each
    describe: Callable[[np.ndarray], np.ndarray]  # (N, H, W, 3) pictures to (N, 448) features
    read: Callable[[np.ndarray], Reading]  # a track's (T, 28) signals to what they show
