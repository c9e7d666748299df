"""Each video's analyses, kept in the user's cache folder. Any trouble with it only costs time."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from divescore.analyse.analysis import Analysis
from divescore.analyse.codec import flatten, unflatten
from divescore.errors import DivescoreError
from divescore.files import write_whole
from divescore.network.weights import Stored, read_stored, write_stored

LIMIT_BYTES = 10**9  # about 20,000 dives
SMALL_BYTES = 20 * 10**6  # a video that is quicker to hash again than to look up
BLOCK_BYTES = 2**20
ANALYSING_CODE = ("anatomy.py", "rules", "video", "find", "network", "track", "analyse")
ANALYSING_LIBRARIES = ("av", "numpy", "torch")


def cache_folder() -> Path:
    return Path(os.environ.get("DIVESCORE_CACHE") or user_cache_path("divescore", False))


@cache
def _code_id() -> str:
    package, digest = Path(__file__).parents[1], sha256()
    for part in map(package.joinpath, ANALYSING_CODE):
        for file in sorted(part.glob("*.*")) or [part]:
            digest.update(file.read_bytes())
    digest.update(" ".join(map(version, ANALYSING_LIBRARIES)).encode())
    return digest.hexdigest()


def _stamp(video: Path) -> str:
    """Changes whenever the file's content may have."""
    status = video.stat()
    facts = (video.resolve(), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return sha256(repr(facts).encode("utf-8", "surrogatepass")).hexdigest()


@dataclass(frozen=True)
class Entry:
    """The place for one video's analyses, as the video was when it was asked for."""

    path: Path
    video: Path
    stamp: str

    def read(self) -> tuple[list[Analysis], str | None] | None:
        """The analyses, and why any of the video was unread. None unless here and whole."""
        try:
            stored = read_stored(self.path, "analyses")
        except DivescoreError:
            return None
        with suppress(OSError):
            self.path.touch()  # the least recently used go first
        dives: dict[int, dict[str, np.ndarray]] = defaultdict(dict)
        for key, array in stored.arrays.items():
            index, name = key.split(".", 1)
            dives[int(index)][name] = array
        return [unflatten(Analysis, dives[index]) for index in sorted(dives)], stored.facts["fault"]

    def write(self, dives: Sequence[Analysis], fault: str | None) -> None:
        parts = {str(index): flatten(dive) for index, dive in enumerate(dives)}
        with suppress(OSError, DivescoreError):
            if _stamp(self.video) == self.stamp:  # else it was still being copied
                write_stored(self.path, "analyses", Stored.of(parts, {"fault": fault}))


class Cache:
    """`analyser_id` stands for all that decides an analysis, besides the video and the code."""

    def __init__(self, folder: Path, analyser_id: str) -> None:
        self._folder, self._analyser_id = folder / "analyses", analyser_id

    def entry(self, video: Path, verified: bool, check: Callable[[], None]) -> Entry | None:
        """None for a file that cannot be read. `check` may raise, to stop a long hash."""
        try:
            if not video.is_file():
                return None
            stamp = _stamp(video)
            content_id = self._content_id(video, stamp, check)
            key = repr((content_id, self._analyser_id, _code_id(), verified))
        except OSError:
            return None
        return Entry(self._folder / sha256(key.encode()).hexdigest(), video, stamp)

    def _content_id(self, video: Path, stamp: str, check: Callable[[], None]) -> str:
        """A hash of the whole file, which is remembered while a large one stays as it is."""
        memo, large = self._folder / stamp, video.stat().st_size > SMALL_BYTES
        with suppress(OSError):
            if large and len(known := memo.read_bytes()) == sha256().digest_size:
                return known.hex()
        digest = sha256()
        with video.open("rb") as content:
            while block := content.read(BLOCK_BYTES):
                check()
                digest.update(block)
        if large:
            with suppress(OSError):
                write_whole(memo, digest.digest())
        return digest.hexdigest()

    def trim(self) -> None:
        """Deletes the least recently used entries that are beyond the limit."""
        with suppress(OSError):
            files, size = {}, 0
            for file in self._folder.iterdir():
                with suppress(FileNotFoundError):  # another run's draft
                    files[file] = file.stat()
            for file in sorted(files, key=lambda file: -files[file].st_mtime):
                size += files[file].st_size
                if size > LIMIT_BYTES:
                    file.unlink(missing_ok=True)
