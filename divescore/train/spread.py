"""Makes training data on many cores, whose number changes nothing in it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import cv2
from torch.utils.data import DataLoader, Dataset

from divescore.analyse.cores import usable_cores
from divescore.errors import DivescoreError

MOST_WORKERS = 16


@dataclass
class _Calls(Dataset[Any]):
    make: Callable[[Any], Any]

    def __getitem__(self, item: Any) -> list[Any]:
        try:
            return [self.make(item)]
        except DivescoreError as error:  # the loader would put a traceback in its message
            return [DivescoreError(str(error))]


def _keep_to_one_core(_: int) -> None:
    cv2.setNumThreads(0)


def spread[T, U](
    make: Callable[[T], U], items: Iterable[T], workers: int | None = None
) -> Iterator[U]:
    """Like `map`, but dealt in turn to processes that each keep a copy of `make`.

    They cannot use a GPU.
    """
    workers = min(workers or usable_cores(), MOST_WORKERS)
    loader = DataLoader(
        _Calls(make),
        None,
        sampler=items,
        num_workers=workers,
        collate_fn=list,
        worker_init_fn=_keep_to_one_core,
    )
    for (made,) in loader:
        if isinstance(made, DivescoreError):
            raise made
        yield made
