"""The whole network on its device, behind `Model` that any thread may call."""

from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from divescore.network import Model
from divescore.network.backbone import Backbone, fold_batch_norms
from divescore.network.batcher import Batcher
from divescore.network.body import BodyBranch, pair_head, read_poses
from divescore.network.device import Feeder, fast_precision, place
from divescore.network.poses import Poses
from divescore.network.temporal import Ensemble, Temporal
from divescore.network.verifier import dive_chance
from divescore.network.weights import Stored

POOLING_SPREAD = 0.22  # of the crop: features count most at its middle, where the subject is


def export(module: nn.Module) -> dict[str, np.ndarray]:
    """A module's tensors for the weights file: matrices in half precision, to halve its size."""
    tensors = module.state_dict().items()
    return {name: (t.half() if t.ndim > 1 else t).cpu().numpy() for name, t in tensors}


def restore(module: nn.Module, arrays: dict[str, np.ndarray]) -> None:
    module.eval().load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})


def _pool(maps: Tensor) -> Tensor:
    places = (torch.arange(maps.shape[-1], device=maps.device) + 0.5) / maps.shape[-1] - 0.5
    weights = (-(places[:, None] ** 2 + places**2) / (2 * POOLING_SPREAD**2)).exp()
    return (maps.permute(0, 2, 3, 1).flatten(1, 2).mT @ (weights / weights.sum()).flatten()).sqrt()


class Network:
    """`precision` is that of the convolutions over crops; the heads always run in full."""

    def __init__(
        self, weights: Stored, device: torch.device, precision: torch.dtype | None = None
    ) -> None:
        self.device, self.precision = device, precision or fast_precision(device)
        self._backbone, self._body = Backbone(), BodyBranch()
        members = {name.split(".")[0] for name in weights.under("temporal")}
        self._pair, self._temporal = pair_head(), Ensemble(Temporal() for _ in members)
        trained = {"body": self._body, "pair": self._pair, "temporal": self._temporal}
        for part, module in trained.items():
            restore(module, weights.under(part))
        self._pair.to(device)
        fold_batch_norms(self._body)
        place(self._backbone, device)
        place(self._body, device)
        self._feed = Feeder(device)
        verifier = partial(dive_chance, weights.arrays["verifier.weights"])
        # Cores do best each on its own dive; a GPU does best on everything at once.
        self.model = (
            Model(self._pose, self._describe, self._temporal.read, verifier)
            if device.type == "cpu"
            else Model(Batcher(self._pose), Batcher(self._describe), self._temporal.read, verifier)
        )

    def _quickly(self) -> torch.autocast:
        halved = self.precision != torch.float32
        return torch.autocast(self.device.type, self.precision if halved else None, halved)

    @torch.inference_mode()
    def _pose(self, crops: np.ndarray) -> Poses:
        def run(chunk: Tensor) -> Poses:
            with self._quickly():
                maps = self._body.encode(self._backbone.stem(chunk), chunk)
            heads = self._body.read(*(each.float() for each in maps))
            return read_poses(heads, self._pair(heads.overview))

        return Poses.join(self._feed(run, crops))

    @torch.inference_mode()
    def _describe(self, pictures: np.ndarray) -> np.ndarray:
        """The pooled features of layers 1, 2 and 3."""

        def run(chunk: Tensor) -> Tensor:
            with self._quickly():
                stem = self._backbone.stem(chunk)
                maps = (stem, *self._backbone.appearance(stem))
            return torch.cat([_pool(each.float()) for each in maps], 1)

        return torch.cat(self._feed(run, pictures)).cpu().numpy()
