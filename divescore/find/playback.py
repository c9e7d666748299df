"""How a file's seconds relate to real ones."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

SLOWDOWNS = (0.5, 1, 2, 3, 4, 8)  # the speeds that phones and editors offer


@dataclass(frozen=True)
class Playback:
    """Real time, but for one section that plays `slowdown` times as slowly: by default, all of it.

    The fields may be arrays, which broadcast, so that many guesses can be weighed at once.
    """

    slowdown: Any = 1.0
    from_s: Any = -math.inf
    to_s: Any = math.inf

    def __getitem__(self, index: Any) -> Playback:
        return Playback(self.slowdown[index], self.from_s[index], self.to_s[index])

    def slowdown_at(self, time_s: Any) -> Any:
        return np.where((self.from_s <= time_s) & (time_s < self.to_s), self.slowdown, 1)

    def between(self, from_s: Any, to_s: Any) -> Any:
        """The real seconds from one of the file's times to another."""
        if self._even:
            return (to_s - from_s) / self.slowdown
        return self._real_s(to_s) - self._real_s(from_s)

    def after(self, time_s: Any, real_s: Any) -> Any:
        """The file's time this many real seconds after one of its times."""
        if self._even:
            return time_s + np.multiply(real_s, self.slowdown)
        real_s = self._real_s(time_s) + real_s
        return real_s + self._slowed_s(real_s * self.slowdown)

    def changes(self, from_s: Any, to_s: Any) -> Any:
        """How many times the speed changes between two of the file's times."""
        edges = sum((from_s < edge_s) & (edge_s < to_s) for edge_s in (self.from_s, self.to_s))
        return edges * (self.slowdown != 1)

    @cached_property
    def _even(self) -> bool:
        """The usual case, which is worth a short cut."""
        return isinstance(self.from_s, float) and -self.from_s == self.to_s == math.inf

    def _real_s(self, time_s: Any) -> Any:
        return time_s - self._slowed_s(time_s)

    def _slowed_s(self, time_s: Any) -> Any:
        return np.minimum(np.maximum(time_s, self.from_s), self.to_s) * (1 - 1 / self.slowdown)


def nearest_slowdown(factor: float) -> float:
    return float(min(SLOWDOWNS, key=lambda option: abs(math.log(option / factor))))
