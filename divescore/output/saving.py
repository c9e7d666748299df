"""Changing a file that a spreadsheet or another run may be changing too, and losing nothing."""

import logging
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import NamedTuple

lazy from filelock import FileLock

from divescore.files import replacing

log = logging.getLogger(__name__)

LOCK_WAIT_S = 120  # longer than the largest workbook takes to write

Stamp = tuple[int, int, int] | None


class Content(NamedTuple):
    """What is to replace a file, and whether it holds all that the file does."""

    data: bytes
    complete: bool


def stamp(path: Path) -> Stamp:
    """Changes whenever the file is saved. None if it is missing or empty."""
    with suppress(FileNotFoundError):
        status = path.stat()
        return (status.st_ino, status.st_size, status.st_mtime_ns) if status.st_size else None
    return None


class Growing:
    """A new file, added to only while nobody else has saved it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._stamp: Stamp = None

    def add(self, data: bytes) -> bool:
        """Whether it could be added."""
        with suppress(OSError), _turn():
            if stamp(self._path) == self._stamp:
                with self._path.open("ab") as stream:
                    stream.write(data)
                self._stamp = stamp(self._path)
                return True
        return False

    @property
    def intact(self) -> bool:
        return stamp(self._path) == self._stamp


def save(path: Path, make: Callable[[], Content]) -> None:
    """Replaces the file in one step by what `make` gives, having read the file as it then is."""
    with _turn():
        while True:
            before, content = stamp(path), make()
            if stamp(path) == before:
                break
        backup = None
        try:
            with replacing(path) as draft:
                draft.write_bytes(content.data)
                if before and not content.complete:
                    backup = save_beside(path, "backup", path.read_bytes())
        except OSError:
            if backup:
                backup.unlink()
            raise
    if backup:
        log.warning("Not all that %s held could be carried over: it is kept as %s", path, backup)


def save_beside(path: Path, kind: str, data: bytes) -> Path:
    """Writes marks.KIND-1.csv beside marks.csv, or the first such name that is free."""
    names = (path.with_name(f"{path.stem}.{kind}-{number}{path.suffix}") for number in count(1))
    while True:
        with suppress(FileExistsError):
            (free := next(names)).touch(exist_ok=False)
            break
    try:
        with suppress(OSError):
            shutil.copymode(path, free)
        with replacing(free) as draft:
            draft.write_bytes(data)
    except OSError:
        free.unlink()
        raise
    return free


@contextmanager
def _turn() -> Iterator[None]:
    """One of this user's runs saves at a time. Without a lock, the stamps are the only guard."""
    with ExitStack() as stack:
        with suppress(OSError, RuntimeError):
            user = sha256(bytes(Path.home())).hexdigest()[:12]
            lock = Path(tempfile.gettempdir(), f"divescore-{user}.lock")
            stack.enter_context(FileLock(lock, timeout=LOCK_WAIT_S))
        yield
