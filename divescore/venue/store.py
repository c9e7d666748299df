"""The venue's SQLite file. Each read or write is one transaction, so several may run at once."""

import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import astuple, dataclass, fields
from datetime import datetime
from pathlib import Path
from typing import Any

from divescore.errors import DivescoreError
from divescore.rows import COLUMNS, Row, Status
from divescore.venue.dives import KnownDive, Said, recorded
from divescore.venue.identity import aliases

FORMAT, APPLICATION_ID = 3, int.from_bytes(b"dive")
PATIENCE_S = 120  # for another process's transaction
SCHEMA = (
    "CREATE TABLE videos (id TEXT PRIMARY KEY, path BLOB NOT NULL, began TEXT)",
    """CREATE TABLE dives (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        video_id TEXT NOT NULL REFERENCES videos ON UPDATE CASCADE, entry_s REAL NOT NULL,
        score REAL, dive TEXT DEFAULT '', height_m REAL, diver TEXT DEFAULT '',
        comment TEXT DEFAULT '', day TEXT DEFAULT '', failed INT DEFAULT 0,
        not_a_dive INT DEFAULT 0, accepted_dive TEXT DEFAULT '',
        turn TEXT DEFAULT '', added INT DEFAULT 0, fitted INT DEFAULT 0, changed_ns INT DEFAULT 0,
        model_id TEXT DEFAULT '', latest_row TEXT DEFAULT '{}', losses TEXT DEFAULT '{}')""",
    "CREATE INDEX dives_by_video ON dives (video_id)",
    # Apart from the dives, so that a season is read without them.
    """CREATE TABLE analyses (
        id INTEGER PRIMARY KEY REFERENCES dives ON DELETE CASCADE, arrays BLOB NOT NULL)""",
    "CREATE TABLE models (id TEXT PRIMARY KEY, table_names TEXT NOT NULL)",
    "CREATE TABLE fits (key TEXT PRIMARY KEY, arrays BLOB NOT NULL)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)
_SAID = [part.name for part in fields(Said)]
_KNOWN = (
    "SELECT dives.id, video_id, entry_s, turn, added, fitted, changed_ns, model_id, latest_row,"
    f" losses, path, began, {', '.join(_SAID)} FROM dives JOIN videos ON videos.id = video_id"
)
_COLUMNS = frozenset(COLUMNS)


@dataclass(frozen=True)
class Venue:
    path: Path
    keeps: object = None  # a temporary folder that must last as long as this does

    def dives(self) -> list[KnownDive]:
        """All but those marked as not a dive, in the order they were first seen."""
        with self.reading() as tables:
            return tables.dives("NOT not_a_dive")

    def reading(self) -> AbstractContextManager[Tables]:
        return self._transaction(False)

    def writing(self) -> AbstractContextManager[Tables]:
        """All of the block's changes are on the disk when it ends, or none is."""
        return self._transaction(True)

    @contextmanager
    def _transaction(self, writes: bool) -> Iterator[Tables]:
        # A reader too opens it for writing where it may, to roll back what a killed writer left.
        address = f"{self.path.absolute().as_uri()}?mode=rw"
        try:
            with closing(
                sqlite3.connect(address, timeout=PATIENCE_S, isolation_level=None, uri=True)
            ) as db:
                db.execute("PRAGMA foreign_keys = ON" if writes else "PRAGMA query_only = ON")
                db.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                yield self._checked(db, writes)
                db.execute("COMMIT")
        except sqlite3.OperationalError as error:
            verb = "write" if writes else "read"
            raise DivescoreError(f"cannot {verb} {self.path}: {error}") from error
        except sqlite3.DatabaseError as error:
            raise self._damaged() from error

    def _checked(self, db: sqlite3.Connection, writes: bool) -> Tables:
        kind, version, parts = db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if writes and not parts:
            for statement in SCHEMA:
                db.execute(statement)
        elif kind != APPLICATION_ID:
            raise self._damaged()
        elif version > FORMAT:
            raise DivescoreError(f"{self.path} was made by a newer divescore: upgrade to use it")
        return Tables(db)

    def _damaged(self) -> DivescoreError:
        return DivescoreError(
            f"{self.path} is damaged, or is not a divescore venue: restore it from a good copy"
        )


@dataclass(frozen=True)
class Tables:
    """The venue within one transaction."""

    db: sqlite3.Connection

    def dives(self, where: str, *values: object) -> list[KnownDive]:
        paths: dict[bytes, Path] = {}
        found = self.db.execute(f"{_KNOWN} WHERE {where} ORDER BY dives.id", values)
        return [_known(each, paths) for each in found]

    def dive(self, dive_id: int) -> KnownDive | None:
        return next(iter(self.dives("dives.id = ?", dive_id)), None)

    def in_video(self, video_id: str) -> list[KnownDive]:
        return self.dives("video_id IN (?, ?)", *aliases(video_id))

    def teaching(self) -> list[KnownDive]:
        labelled = self.dives("score IS NOT NULL OR dive != '' OR height_m")
        return [dive for dive in labelled if dive.said.teaches]

    def rename_video(self, old_id: str, new_id: str) -> None:
        self.db.execute("UPDATE OR IGNORE videos SET id = ? WHERE id = ?", (new_id, old_id))

    def put_video(self, video_id: str, path: Path, began: datetime | None) -> None:
        self.rename_video(aliases(video_id)[1], video_id)
        self.db.execute(
            "INSERT INTO videos VALUES (?, ?, ?) ON CONFLICT (id)"
            " DO UPDATE SET path = excluded.path, began = excluded.began",
            (video_id, os.fsencode(path), began and began.isoformat()),
        )

    def add_dive(self, video_id: str, entry_s: float) -> int:
        adding = "INSERT INTO dives (video_id, entry_s) VALUES (?, ?)"
        return self.db.execute(adding, (video_id, entry_s)).lastrowid or 0

    def forget(self, dive_ids: Iterable[int]) -> None:
        self.db.executemany("DELETE FROM dives WHERE id = ?", zip(dive_ids))

    def set(self, dive_id: int, **columns: object) -> None:
        settings = ", ".join(f"{name} = ?" for name in columns)
        self.db.execute(f"UPDATE dives SET {settings} WHERE id = ?", (*columns.values(), dive_id))

    def say(self, dive_id: int, said: Said) -> None:
        self.set(dive_id, changed_ns=time.time_ns(), **dict(zip(_SAID, astuple(said), strict=True)))

    def put_row(self, dive: KnownDive, row: Row, losses: Mapping[str, float]) -> None:
        """Does nothing if more has been said of the dive since it was read."""
        values = {name: value for name, value in vars(row).items() if value not in (None, "")}
        self.db.execute(
            "UPDATE dives SET latest_row = ?, losses = ? WHERE id = ? AND changed_ns = ?",
            (*(json.dumps(each, default=float) for each in (values, losses)), dive.id)
            + (dive.changed_ns,),
        )

    def fit(self, key: str) -> bytes | None:
        found = self.db.execute("SELECT arrays FROM fits WHERE key = ?", (key,)).fetchone()
        return found and found[0]

    def put_fit(self, key: str, arrays: bytes) -> None:
        self.db.execute("DELETE FROM fits")
        self.db.execute("INSERT INTO fits VALUES (?, ?)", (key, arrays))


def _known(columns: tuple[Any, ...], paths: dict[bytes, Path]) -> KnownDive:
    dive_id, video_id, entry_s, turn, added, fitted, changed_ns, model_id = columns[:8]
    latest, losses, path, began = columns[8:12]
    *typed, failed, not_a_dive, accepted_dive = columns[12:]
    said = Said(*typed, bool(failed), bool(not_a_dive), accepted_dive)  # type: ignore[call-arg]
    video = paths.get(path) or paths.setdefault(path, Path(os.fsdecode(path)))
    values = json.loads(latest)
    for name in values.keys() - _COLUMNS:
        del values[name]
    values.update(
        file=video.as_posix(),
        entry_s=round(entry_s, 2),
        status=Status(values.get("status", Status.UNJUDGED)),
        diver=said.diver or turn,
        coach_score=0.0 if failed else said.score,
        coach_dive=said.dive,
        coach_height_m=said.height_m,
        coach_comment=said.comment,
        recorded=recorded(began and datetime.fromisoformat(began), entry_s, said.day),
    )
    flags = bool(added), bool(fitted), changed_ns, model_id
    row = Row(**values)
    return KnownDive(dive_id, video_id, video, entry_s, said, turn, *flags, row, json.loads(losses))
