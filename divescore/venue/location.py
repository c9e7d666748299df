"""From a venue's name or path to the open venue."""

import os
import re
from pathlib import Path

from platformdirs import user_data_path

from divescore.errors import DivescoreError
from divescore.venue.store import FORMAT, Venue
lazy from divescore.venue.migrate import migrate

SUFFIX, OLD_SUFFIX = ".sqlite", ".safetensors"


def _folder() -> Path:
    return user_data_path("divescore", False) / "venues"


def venue_path(venue: str | Path) -> Path:
    """A plain name lives in the user's data folder; anything else is a path."""
    if isinstance(venue, str) and re.fullmatch(r"\w[\w '-]*", venue):
        return _folder() / f"{venue.casefold()}{SUFFIX}"
    path = Path(venue)
    named = path.suffix == OLD_SUFFIX and path.parent.resolve() == _folder().resolve()
    return path.with_suffix(SUFFIX) if named else path


def _file_of(path: Path) -> Path | None:
    """The venue itself, or the one of an older format that its name meant."""
    older = [path.with_suffix(OLD_SUFFIX)] if path.parent == _folder() else []
    return next(filter(os.path.exists, (path, *older)), None)


def venue_exists(name: str | Path) -> bool:
    return _file_of(venue_path(name)) is not None


def is_old(path: Path) -> bool:
    """Whether it starts as a safetensors file does: a length, and then JSON."""
    with path.open("rb") as file:
        return file.read(9)[8:] == b"{"


def open_venue(name: str | Path, write: bool = False) -> Venue:
    """One of an older format is migrated. To `write`, it is made if need be."""
    path = venue_path(name)
    source = _file_of(path)
    if source is None and not write:
        files = (each for each in _folder().glob("*") if each.suffix in (SUFFIX, OLD_SUFFIX))
        known = ", ".join(sorted({each.stem for each in files}))
        others = f" (there is {known})" if known and path.parent == _folder() else ""
        raise DivescoreError(
            f"there is no venue {name}{others}: make it with divescore review or calibrate"
        )
    try:
        if source is None:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        elif not source.is_file():
            raise DivescoreError(f"{source} is not a file, so it cannot be a venue")
        elif is_old(source):
            return migrate(source, path, write)
    except OSError as error:
        verb = "write" if write else "read"
        raise DivescoreError(f"cannot {verb} {path}: {error.strerror}") from error
    venue = Venue(path)
    with venue.writing() if write else venue.reading() as tables:  # either refuses what is no venue
        if write:  # so that a read-only one is refused before any work
            tables.db.execute(f"PRAGMA user_version = {FORMAT}")
    return venue
