"""What passes between the pool and a worker."""

import pickle
import threading
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import IO, Any

from divescore.analyse.pieces import Piece


@dataclass(frozen=True)
class Job:
    path: Path
    piece: Piece
    threads: int
    verified: bool  # a person saw a dive there, so no proposal is rejected


@dataclass(frozen=True)
class Ending:
    """How a job ended."""

    fault: str | None  # why some or all of the piece was not read
    repeatable: bool = False  # another reading would end the same way
    last: bool = False  # the video ends in this piece, whatever its header says


class Message(Enum):
    """What a worker tells its parent. Only a question is answered."""

    QUESTION = auto()  # a field of `Model`, and its argument
    PROGRESS = auto()  # the time reached, and the video's length if known
    BURST = auto()  # the analyses of dives that may overlap
    DONE = auto()  # an `Ending`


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
