"""Joins the crops that several videos' threads want looked at into shared batches."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

# One for the life of the process: cuDNN keeps its plan for each shape by thread, and Apple's GPU
# must not be used by two threads at once.
_GPU_THREAD = ThreadPoolExecutor(1, "divescore-gpu")


class Batcher:
    """Calls `run` on whatever is waiting, always in the same thread.

    `run` takes arrays joined along their first axis, and returns something sliceable alike.
    """

    def __init__(self, run: Callable[[np.ndarray], Any]) -> None:
        self._run = run
        self._lock = threading.Lock()
        self._waiting: list[tuple[np.ndarray, Future[Any]]] = []

    def __call__(self, crops: np.ndarray) -> Any:
        answer: Future[Any] = Future()
        with self._lock:
            if not self._waiting:
                _GPU_THREAD.submit(self._answer)
            self._waiting.append((crops, answer))
        return answer.result()

    def _answer(self) -> None:
        with self._lock:
            taken, self._waiting = self._waiting, []
        try:
            results, start = self._run(np.concatenate([crops for crops, _ in taken])), 0
            for crops, answer in taken:
                answer.set_result(results[start : start + len(crops)])
                start += len(crops)
        except BaseException as error:  # each waiting thread raises it for itself
            for _, answer in taken:
                if not answer.done():
                    answer.set_exception(error)
