"""The network, loaded on first use: importing torch takes longer than scoring cached analyses."""

import threading

lazy import torch

from divescore.errors import DivescoreError
from divescore.network import Model
from divescore.network.weights import Stored
lazy from divescore.network.device import choose_device
lazy from divescore.network.model import Network

DEVICES = ("auto", "cpu", "cuda", "mps")


class LazyNetwork:
    def __init__(self, weights: Stored, device: str) -> None:
        if device not in DEVICES:
            raise DivescoreError(f"the device is one of {', '.join(DEVICES)}, not {device!r}")
        self._weights, self._device = weights, device
        self._lock = threading.Lock()
        self.loaded: Network | None = None
        if device not in ("auto", "cpu"):  # a GPU that was asked for by name must be there
            self.model()

    def model(self, threads: int | None = None) -> Model:
        """`threads` is how many cores the calling thread's use of it may take."""
        with self._lock:
            if threads:
                torch.set_num_threads(threads)
            self.loaded = self.loaded or Network(self._weights, choose_device(self._device))
        return self.loaded.model
