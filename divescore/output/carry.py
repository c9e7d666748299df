"""Carrying what a person typed into an old CSV across to the rows that replace it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from divescore.errors import DivescoreError
from divescore.rows import COLUMNS, Row, join_notes
from divescore.rules import parse_dive
from divescore.sheet import cells
from divescore.sheet.columns import COACH_COLUMNS, is_own, key
from divescore.sheet.grid import read_grid
from divescore.sheet.matching import match_files, match_times
from divescore.sheet.retyped import retyped_dive, retyped_height, retyped_score

TYPED_COLUMNS = ("diver", *COACH_COLUMNS)
# Two runs agree on an entry far better than this, and two dives are further apart.
SAME_DIVE_S = 1.0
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
        try:
            return cells.time_s(self.known.get("entry_s", ""))
        except DivescoreError:
            return None


@dataclass(frozen=True)
class OldCsv:
    added: tuple[str, ...]
    rows: tuple[OldRow, ...]

    @classmethod
    def read(cls, path: Path) -> "OldCsv":
        """Raises DivescoreError, with the reason, if replacing the file would lose something."""
        try:
            grid = read_grid(path)
        except DivescoreError:
            grid = None
        if grid is None or not is_own(grid.header):
            raise DivescoreError("it is not a CSV of divescore's rows, and would be lost")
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
            if retyped_score(named):
                raise DivescoreError(f"the score typed in line {line} belongs in coach_score")
            if retyped_dive(named) and not _same(named.get("coach_dive", ""), named["dive"]):
                raise DivescoreError(f"line {line} has a retyped dive and another in coach_dive")
            rows.append(OldRow(named, tuple(texts[at] for at in added)))
        return cls(tuple(header[at] for at in added), tuple(rows))

    def merge(self, rows: Sequence[Row]) -> Iterator[Sequence[str]]:
        """The header, the new rows with the old typed cells, then typed rows that have no heir."""
        names = [old.known["file"] for old in self.rows]
        matches = match_files(names, [Path(row.file) for row in rows])
        by_video = defaultdict(list)
        for index, name in enumerate(names):
            if len(matches[name]) == 1:
                by_video[matches[name][0]].append(index)

        yield (*COLUMNS, *self.added)
        left = dict(enumerate(self.rows))
        nothing = OldRow({}, ("",) * len(self.added))
        for file, group in groupby(rows, lambda row: row.file):
            new, indices = list(group), by_video.pop(Path(file), [])
            pairs = _pair([self.rows[index] for index in indices], new)
            for at, row in enumerate(new):
                old = left.pop(indices[pairs[at]]) if at in pairs else nothing
                yield (*_with_typed(row, old).values(), *old.added)
        for old in left.values():
            if old.precious:
                note = _add_note(old.known.get("note", ""), KEPT)
                kept = old.known | {"note": note}
                yield (*(kept.get(name, "") for name in COLUMNS), *old.added)


def _pair(olds: Sequence[OldRow], new: Sequence[Row]) -> dict[int, int]:
    """For each new row of one video, the index of the old row for the same dive."""
    old_times, new_times = [old.entry_s for old in olds], [row.entry_s for row in new]
    old_untimed = [at for at, old in enumerate(olds) if not old.known.get("entry_s")]
    if old_untimed and len(olds) == len(new) == 1:
        return {0: 0}
    new_untimed = [at for at, time_s in enumerate(new_times) if time_s is None]
    untimed = dict(zip(new_untimed, old_untimed, strict=False))
    return match_times(old_times, new_times, SAME_DIVE_S) | untimed


def _with_typed(row: Row, old: OldRow) -> dict[str, str]:
    """The old typed cell wins: a differing one from --sheet is still safe in that sheet."""
    printed = row.cells()
    for name, text in old.typed.items():
        if not _same(printed[name], text):
            printed["note"] = _add_note(printed["note"], f"the sheet has {name} {printed[name]}")
        printed[name] = text
    return printed


def _same(text: str, typed: str) -> bool:
    """Whether `text` is blank, or says what `typed` says."""
    for read in (cells.number, cells.height_m, parse_dive):
        with suppress(DivescoreError):
            return read(text) == read(typed)
    return text.casefold() in ("", typed.casefold())


def _add_note(note: str, more: str) -> str:
    return note if more in note else join_notes(note, more)


def _pad(texts: tuple[str, ...], width: int) -> tuple[str, ...]:
    return texts + ("",) * (width - len(texts))
