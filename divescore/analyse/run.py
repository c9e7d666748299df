"""One call's share of the workers, and the threads that answer them from one network."""

import pickle
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path

from divescore.analyse.analysis import Analysis
from divescore.analyse.channel import Channel, Ending, Job, Message
from divescore.analyse.feed import Feed, Stopped
from divescore.analyse.pieces import Piece
from divescore.analyse.pool import Worker, WorkerPool
from divescore.errors import DivescoreError
from divescore.network.lazy import LazyNetwork

Burst = list[Analysis | None]  # the analyses of dives that may overlap
Told = Callable[[float, float | None], None]  # a time in a video, and its length if known

MOST_WORKERS = 16
# A long or 4K file holds several times a clip's memory, so fewer are read at once, each by more
# decoder threads.
LARGE_BYTES, CORES_A_LARGE_FILE = 20_000_000, 2
MOST_LARGE_WORKERS = 8
MOST_DECODER_THREADS = 8  # each holds its own frames
CRASHED = "reading it stopped abruptly: it may be damaged, or memory may have run out"


class Run:
    """Shares the pool's cores among the pieces of some videos, in the order that they come."""

    def __init__(self, pool: WorkerPool, network: LazyNetwork, videos: int) -> None:
        self._pool, self._network = pool, network
        self.width = min(pool.cores, MOST_WORKERS)
        large_width = min(max(pool.cores // CORES_A_LARGE_FILE, 2), MOST_LARGE_WORKERS)
        self._large_width = min(large_width, self.width)
        self._large_turn = threading.Semaphore(self._large_width)
        self._threads = ThreadPoolExecutor(self.width)
        self._unfinished = videos  # pieces, counting as one each video that is not yet divided
        self._busy: set[Worker] = set()
        self._stopped, self._lock = False, threading.Lock()

    def check(self) -> None:
        if self._stopped:
            raise Stopped

    def stop(self) -> None:
        """Any thread may call this, any number of times."""
        with self._lock:
            self._stopped = True
            for worker in self._busy:
                worker.process.kill()
        self._threads.shutdown(wait=False, cancel_futures=True)

    def join(self) -> None:
        self._threads.shutdown()

    def expect(self, more_pieces: int) -> None:
        with self._lock:
            self._unfinished += more_pieces

    def read(
        self, video: Path, pieces: list[Piece], verified: bool, told: Told | None = None
    ) -> Iterator[Burst | Ending]:
        """Each piece's bursts and then its ending, in time order."""
        read_s = dict.fromkeys(pieces, 0.0)

        def reached(piece: Piece, time_s: float, length_s: float | None) -> None:
            read_s[piece] = time_s - piece[0]
            if told:
                told(sum(read_s.values()), length_s)

        self.expect(len(pieces) - 1)
        feeds = [
            Feed(self._threads, self._piece(video, piece, verified, partial(reached, piece)))
            for piece in pieces
        ]
        try:
            for feed in feeds:
                for item in feed:
                    yield item
                    if isinstance(item, Ending) and item.last:
                        return
        finally:
            self.expect(-sum(feed.cancel() for feed in feeds))

    def _piece(
        self, video: Path, piece: Piece, verified: bool, reached: Told
    ) -> Iterator[Burst | Ending]:
        large = False
        with suppress(OSError):  # the worker will say what is wrong
            large = video.stat().st_size > LARGE_BYTES
        try:
            with self._large_turn if large else nullcontext(), self._worker() as worker:
                sharers = min(self._large_width if large else self.width, self._unfinished)
                cores = self._pool.cores // sharers
                worker.channel.send(
                    Job(video.absolute(), piece, min(cores, MOST_DECODER_THREADS), verified)
                )
                ending = yield from self._attend(worker.channel, cores, reached)
        except EOFError, BrokenPipeError, pickle.UnpicklingError:
            self.check()
            ending = Ending(CRASHED)
        finally:
            self.expect(-1)
        yield ending

    @contextmanager
    def _worker(self) -> Iterator[Worker]:
        """It goes back to the pool only if its job ends in good order."""
        with self._lock:
            self.check()
            worker, sound = self._pool.take(), False
            self._busy.add(worker)
        try:
            yield worker
            sound = True
        finally:
            with self._lock:
                self._busy.remove(worker)
                if sound and not self._stopped:
                    self._pool.give_back(worker)
                else:
                    worker.end()

    def _attend(
        self, channel: Channel, cores: int, reached: Told
    ) -> Generator[Burst, None, Ending]:
        model = self._network.model(cores)  # loaded while the worker starts and reads
        while True:
            match channel.receive():
                case Message.QUESTION, part, argument:
                    try:
                        answer = getattr(model, part)(argument)
                    except DivescoreError:
                        raise
                    except Exception as error:  # it costs that dive alone
                        answer = RuntimeError(repr(error))
                    channel.send(answer)
                case Message.PROGRESS, time_s, length_s:
                    reached(time_s, length_s)
                case Message.BURST, analyses:
                    yield analyses
                case Message.DONE, ending:
                    return ending
