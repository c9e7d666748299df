"""The one way in which a file is replaced, and in which a folder's failure is worded."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from divescore.errors import DivescoreError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft to write, which then takes the place of `path` in one step.

    Whatever interrupts it, `path` is either the old file or the whole new one. A link is followed.
    """
    path = path.resolve()
    draft = path.with_name(f".{token_hex(8)}.tmp")
    try:
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DivescoreError(f"cannot write in {folder}: {error.strerror}") from error


def write_whole(path: Path, content: bytes) -> None:
    """Writes or replaces a file in one step, making its folder if need be."""
    path.resolve().parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_bytes(content)
