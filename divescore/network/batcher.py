"""Joins the crops that several videos' threads want looked at into shared batches."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

import numpy as np


class Batcher:
    """Calls `run` on whatever is waiting, in one thread at a time.

    `run` takes arrays joined along their first axis, and returns something sliceable alike.
    """

    _turn = threading.Lock()  # shared, since Apple's GPU must not be used by two threads at once

    def __init__(self, run: Callable[[np.ndarray], Any]) -> None:
        self._run = run
        self._lock = threading.Lock()
        self._waiting: list[tuple[np.ndarray, Future[Any]]] = []

    def __call__(self, crops: np.ndarray) -> Any:
        answer: Future[Any] = Future()
        with self._lock:
            self._waiting.append((crops, answer))
        with self._turn:
            with self._lock:
                taken, self._waiting = self._waiting, []
            if taken:
                self._answer(taken)
        return answer.result()

    def _answer(self, taken: Sequence[tuple[np.ndarray, Future[Any]]]) -> None:
        try:
            results = self._run(np.concatenate([crops for crops, _ in taken]))
        except BaseException as error:  # each waiting thread raises it for itself
            for _, answer in taken:
                answer.set_exception(error)
            return
        start = 0
        for crops, answer in taken:
            answer.set_result(results[start : start + len(crops)])
            start += len(crops)
