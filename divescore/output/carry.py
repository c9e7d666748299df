"""Carrying an old file's rows, and what a person typed in them, across to the new file."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from datetime import datetime
from pathlib import Path

from divescore.errors import DivescoreError
from divescore.names import name_key
from divescore.output.heirs import entry_s, match_rows, number
from divescore.rows import COLUMNS, Row, Status, join_notes
from divescore.rules import parse_dive
from divescore.sheet import cells
from divescore.sheet.columns import COACH_COLUMNS, is_own, key
from divescore.sheet.grid import NoHeader, read_grid
from divescore.sheet.matching import same_moment
from divescore.sheet.retyped import retyped_dive, retyped_height, retyped_score

TYPED_COLUMNS = ("diver", *COACH_COLUMNS)
NUMBER_COLUMNS = tuple(column.name for column in fields(Row) if column.default is None)
KEPT = "kept from an earlier run for its typed cells"


@dataclass(frozen=True)
class OldRow:
    """`known` holds divescore's columns by name, and `added` the cells of any others."""

    known: dict[str, str]
    added: tuple[str, ...]

    @property
    def typed(self) -> dict[str, str]:
        typed = {name: self.known[name] for name in TYPED_COLUMNS if self.known.get(name)}
        if retyped_height(self.known):
            typed.setdefault("coach_height_m", self.known["height_m"])
        return typed | ({"coach_dive": self.known["dive"]} if retyped_dive(self.known) else {})

    @property
    def precious(self) -> bool:
        """Whether a person typed in it, or added it: divescore names a file in every row."""
        return bool(self.typed or any(self.added) or not self.known["file"])

    @property
    def entry_s(self) -> float | None:
        return entry_s(self.known)

    def line(self, **changed: str) -> Sequence[str]:
        known = self.known | changed
        return (*(known.get(name, "") for name in COLUMNS), *self.added)


@dataclass(frozen=True)
class OldCsv:
    """Or a workbook, with the rows on its `tab`."""

    added: tuple[str, ...]
    rows: tuple[OldRow, ...]
    folder: Path = Path()
    tab: str = ""

    @classmethod
    def read(cls, path: Path) -> OldCsv:
        """Raises DivescoreError, with the reason, if the file is not one to be replaced."""
        grid = None
        with suppress(NoHeader):
            grid = read_grid(path)
        if grid is None or not is_own(grid.header) or "file" not in map(key, grid.header):
            raise DivescoreError("it does not hold divescore's rows, and would be lost")
        if grid.has_title:
            raise DivescoreError("the lines above its header would be lost")
        width = max(map(len, (grid.header, *grid.lines.values())))
        header = _pad(grid.header, width)
        keys = [key(heading) for heading in header]
        known = {name: keys.index(name) for name in COLUMNS if name in keys}
        added = [at for at in range(width) if at not in known.values()]
        rows = []
        for line, texts in grid.lines.items():
            texts = _pad(texts, width)
            named = {name: texts[at] for name, at in known.items()}
            for name in known.keys() & NUMBER_COLUMNS:  # the new file has decimal points
                named[name] = re.sub(r"^(-?\d+),(\d\d?)$", r"\1.\2", named[name])
            if retyped_score(named):
                raise DivescoreError(f"the score typed in line {line} belongs in coach_score")
            if retyped_dive(named) and not _same(named.get("coach_dive", ""), named["dive"]):
                raise DivescoreError(f"line {line} has a retyped dive and another in coach_dive")
            rows.append(OldRow(named, tuple(texts[at] for at in added)))
        return cls(tuple(header[at] for at in added), tuple(rows), path.parent, grid.tab)

    def merge(self, rows: Sequence[Row]) -> list[Sequence[str]]:
        """The lines of a sheet to be marked, which has the dives that are new to it first."""
        return self.update(rows, new_first=True)[0]

    def update(
        self, rows: Sequence[Row], new_first: bool = False
    ) -> tuple[list[Sequence[str]], bool]:
        """The lines of the new file, and whether they say all that the old one did.

        A video's new rows take the place of its old ones, and other videos' rows stay as they are.
        """
        videos, places, superseded = defaultdict(list), {}, set()
        heirs: dict[tuple[str, int], int] = {}
        for row in rows:
            videos[row.file].append(row)
        olds = [old.known for old in self.rows]
        for file, its_olds, its_heirs in match_rows(olds, videos, self.folder):
            places[file] = its_olds[0]
            heirs |= {(file, new): old for new, old in its_heirs.items()}
            if videos[file][-1].status != Status.UNREADABLE:  # else its dives may well be there
                superseded.update(its_olds)

        placed: list[tuple[float, Sequence[str]]] = []
        complete, nothing = True, OldRow({}, ("",) * len(self.added))
        for file, its_rows in videos.items():
            for at, row in enumerate(its_rows):
                old = self.rows[heirs[file, at]] if (file, at) in heirs else nothing
                printed = _with_typed(row, old)
                complete = complete and not any(_lost(old, printed))
                placed.append(
                    (
                        places.get(file, -1 if new_first else len(olds)),
                        (*printed.values(), *old.added),
                    )
                )
        inherited = set(heirs.values())
        for at, old in enumerate(self.rows):
            if at not in superseded and at not in inherited:
                placed.append((at, old.line()))
            elif at not in inherited and old.precious:
                placed.append((at, old.line(note=_add_note(old.known.get("note", ""), KEPT))))
            elif at not in inherited:
                complete = False
        placed.sort(key=lambda pair: pair[0])
        return [(*COLUMNS, *self.added), *(line for _, line in placed)], complete


def _with_typed(row: Row, old: OldRow) -> dict[str, str]:
    """The old typed cell wins: a differing one from a sheet or a venue is still safe there."""
    printed = row.cells()
    for name, text in old.typed.items():
        if not _same(printed[name], text):
            differs = f"the sheet or venue has {name} {printed[name]}"
            printed["note"] = _add_note(printed["note"], differs)
        printed[name] = text
    return printed


def _lost(old: OldRow, printed: dict[str, str]) -> Iterator[str]:
    """The columns whose old cell is gone. Nothing tells whether a person typed it."""
    for name, text in old.known.items():
        now = printed[name]
        if text in ("", now) or (number(text) is not None and number(text) == number(now)):
            continue
        if name == "recorded" and now and same_moment(text, datetime.fromisoformat(now), True):
            continue
        if not (name == "note" and text in now):
            yield name


def _same(text: str, typed: str) -> bool:
    """Whether `text` is blank, or says what `typed` says."""
    for read in (cells.number, cells.height_m, parse_dive):
        with suppress(DivescoreError):
            return read(text) == read(typed)
    return name_key(text) in ("", name_key(typed))


def _add_note(note: str, more: str) -> str:
    return note if more in note else join_notes(note, more)


def _pad(texts: tuple[str, ...], width: int) -> tuple[str, ...]:
    return texts + ("",) * (width - len(texts))
