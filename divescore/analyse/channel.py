"""What passes between the pool and a worker."""

import pickle
import threading
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import IO, Any


@dataclass(frozen=True)
class Job:
    path: Path
    decoder_threads: int
    window_s: tuple[float, float] | None = None  # the part to read, if not the whole
    verified: bool = False  # a person saw a dive there, so no proposal is rejected


class Message(Enum):
    """What a worker tells its parent. Only a question is answered."""

    QUESTION = auto()  # a field of `Model`, and its argument
    PROGRESS = auto()  # seconds read, and the video's length if known
    BURST = auto()  # the analyses of dives that may overlap
    DONE = auto()  # why any of the file was not read, and whether that would happen again


class Channel:
    """One end of the pipes between a parent and its own worker."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._lock = threading.Lock()

    def send(self, *message: object) -> None:
        with self._lock:
            try:
                pickle.dump(message, self._outgoing, pickle.HIGHEST_PROTOCOL)
                self._outgoing.flush()
            except OSError as error:  # on Windows a closed pipe is an "invalid argument"
                raise BrokenPipeError from error

    def receive(self) -> tuple[Any, ...]:
        return pickle.load(self._incoming)
