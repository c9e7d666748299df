"""Items that one thread makes while another takes them."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from queue import Empty, SimpleQueue

from divescore.errors import DivescoreError

WAKE_S = 0.2  # Windows delivers Ctrl-C only between waits


class Stopped(DivescoreError):
    def __init__(self) -> None:
        super().__init__("the analysis was stopped before it had finished")


class Feed[T]:
    """Iterating it gives each item once, as it comes, and then raises whatever ended them."""

    def __init__(self, threads: Executor, items: Iterable[T]) -> None:
        self._queue: SimpleQueue[list[T]] = SimpleQueue()
        try:
            self._filling = threads.submit(self._fill, items)
        except RuntimeError:  # they have been shut down
            raise Stopped from None
        self._filling.add_done_callback(lambda _: self._queue.put([]))

    def _fill(self, items: Iterable[T]) -> None:
        for item in items:
            self._queue.put([item])

    def cancel(self) -> bool:
        """Whether it had not begun, and now never will."""
        return self._filling.cancel()

    def __iter__(self) -> Iterator[T]:
        while not (self._filling.done() and self._queue.empty()):
            try:
                taken = self._queue.get(timeout=WAKE_S)
            except Empty:
                continue
            yield from taken
        if self._filling.cancelled():
            raise Stopped
        self._filling.result()
