"""From a sheet's cells to marks, gathering every mistake on the way."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from divescore import rules
from divescore.errors import DivescoreError
from divescore.rows import COLUMNS
from divescore.rules.dives import POSITIONS
from divescore.sheet import cells
from divescore.sheet.clocks import restore_minutes
from divescore.sheet.columns import is_own, key, meanings, unread
from divescore.sheet.grid import read_grid
from divescore.sheet.marks import Mark, Sheet, contradictions, refuse
from divescore.sheet.matching import path_parts
from divescore.sheet.retyped import retyped_dive, retyped_height, retyped_score

BLANKS = ("", "-", "–", "—", "n/a", "na")
FOOTERS = ("total", "totals", "sum", "average", "mean")
# Jumps (100, 5201) and line-ups (001, 020), which a spreadsheet shortens to 1 and 20.
DRILL = re.compile(
    r"(?i)([1-4]00|5[1-4]0\d|0{0,2}[1-4]|0?[1-4]0|6[12]0)(\.0+)?\s*[a-d]?"
    r"|.*\b(drill|jump|line[ -]?up)s?\b.*"
)
# A score typed beside a panel's awards or a total may be rounded to one decimal.
ROUNDED_SCORE = 0.051
ROUNDED_TOTAL = 0.051


def read_sheet(path: str | Path) -> Sheet:
    """Read a CSV, TSV or .xlsx sheet, or raise one error that lists all its mistakes."""
    path = Path(path)
    grid, doubts = restore_minutes(read_grid(path))
    layout = _Layout(grid.header, path)
    marks, mistakes = [], []
    by_file, warned = defaultdict(list), defaultdict(list)
    for number, texts in grid.lines.items():
        line = _Line(number, texts, layout)
        mark = line.read()
        mistakes += [(number, mistake) for mistake in line.mistakes]
        for warning in line.warnings:
            warned[warning].append(number)
        if mark:
            marks.append(mark)
            by_file[path_parts(mark.file)].append(mark)
    refuse(path, mistakes + [*contradictions(same) for same in by_file.values()])
    warnings = [f"{path}: {warning}" for warning in (*doubts, *unread(grid.header))]
    warnings += [f"{path}, {_lines(numbers)}: {warning}" for warning, numbers in warned.items()]
    return Sheet(path, tuple(marks), tuple(warnings))


class _Layout:
    """Where each thing stands in a sheet's rows."""

    def __init__(self, header: Sequence[str], path: Path) -> None:
        self.header = header
        self.keys = [key(heading) for heading in header]
        self.own = is_own(header)
        self.columns: dict[str, int] = {}
        self.extras: dict[str, int] = {}
        for at, meaning in enumerate(meanings(header)):
            if meaning == "comment" and meaning in self.columns:
                meaning = None
            if meaning in self.columns:
                both = f"{header[self.columns[meaning]]!r} and {header[at]!r}"
                raise DivescoreError(f"{path}: columns {both} mean the same: rename one")
            if meaning:
                self.columns[meaning] = at
            elif header[at] and not (self.own and self.keys[at] in COLUMNS):
                self.extras[header[at].lower()] = at
        self.judges = [meaning for meaning in self.columns if meaning[1:].isdigit()]


class _Line:
    """One row being read, with the mistakes and doubts found in it."""

    def __init__(self, number: int, texts: Sequence[str], layout: _Layout) -> None:
        self.number, self.texts, self.layout = number, texts, layout
        self.columns = dict(layout.columns)
        self.mistakes: list[str] = []
        self.warnings: list[str] = []

    def read(self) -> Mark | None:
        if any(self.texts[len(self.layout.header) :]):
            self.mistakes.append(
                f"line {self.number}: has more cells than the header: "
                "put quotes round a cell that holds a comma"
            )
            return None
        if self.text("file").lower().rstrip(":") in FOOTERS and not self.text("dive"):
            return None
        if not self.text("file"):
            if any(map(self.text, ("dive", "score", *self.layout.judges))):
                self.warnings.append("names no video, so it is passed over")
            return None
        if self.layout.own:
            self.point_out_retyping()
        mark = Mark(
            line=self.number,
            file=self.text("file"),
            entry_s=self.cell("time", cells.time_s),
            diver=self.text("diver"),
            day=self.text("day"),
            height_m=self.cell("height", cells.height_m),
            extra={heading: self.texts[at] for heading, at in self.layout.extras.items()},
            comment=self.text("comment"),
            recorded=self.text("recorded"),
        )
        if DRILL.fullmatch(self.text("dive")):
            self.warnings.append("a drill is not judged, so its number and score are passed over")
            return mark
        dive, dd = self.cell("dive", self.with_position), self.cell("dd", cells.dd)
        mark = replace(mark, dive=dive, dd=dd)
        return self.with_score(mark, self.dd_of_the_day(mark))

    def point_out_retyping(self) -> None:
        named = dict(zip(self.layout.keys, self.texts, strict=False))
        if retyped_score(named):
            self.warnings.append("score was retyped, but only coach_score counts: move it there")
        if retyped_height(named):
            self.columns["height"] = self.layout.keys.index("height_m")
            self.warnings.append(
                "height_m was retyped, and is taken as yours: it goes in coach_height_m"
            )
        if not retyped_dive(named):
            return
        if self.text("dive"):
            self.warnings.append("dive was retyped, but coach_dive is filled in and counts instead")
        else:
            self.columns["dive"] = self.layout.keys.index("dive")
            self.warnings.append("dive was retyped, and is taken as yours: it goes in coach_dive")

    def with_position(self, text: str) -> rules.Dive:
        position = self.text("position")
        letter = {word: letter for letter, word in POSITIONS.items()}.get(
            position.lower(), position.upper()
        )
        if letter and letter not in POSITIONS:
            raise DivescoreError(f"its position, {position!r}, is not A, B, C or D")
        text = re.sub(r"(?<=\d)[.,]0+$", "", text)  # a number column formatted with decimals
        dive = rules.parse_dive(text + letter if text[-1].isdigit() else text)
        if letter and letter != dive.position:
            raise DivescoreError(f"{dive.number} is not in the position given, {position!r}")
        return dive

    def dd_of_the_day(self, mark: Mark) -> float | None:
        """The typed DD, else the table's, once the dive is known to suit its height."""
        dive, height_m = mark.dive, mark.height_m
        if dive is None or height_m is None:
            return mark.dd
        self.cell("dive", lambda _: rules.check_height(dive, height_m))
        listed = rules.dd(dive, height_m)
        if mark.dd and listed and abs(mark.dd - listed) > 1e-6:
            self.warnings.append(
                f"using the typed DD {mark.dd:g} for {dive.number} from {height_m:g} m, "
                f"where the table has {listed:g}"
            )
        return mark.dd or listed

    def with_score(self, mark: Mark, dd: float | None) -> Mark:
        """Take the score from the judges, else the score cell, else the total."""
        judges = [self.cell(judge, cells.award) for judge in self.layout.judges]
        panel = tuple(award for award in judges if award is not None)
        typed = self.cell("score", cells.awards) or ()
        total = self.cell("total", cells.number)
        awards = panel or typed
        if self.mistakes:
            return mark
        if awards:
            source = self.layout.judges[-1] if panel else "score"
            score = self.attempt(source, lambda: rules.panel_score(awards))
        else:
            score = self.cell("total", lambda text: _score_from(cells.number(text), dd))
        if score is None:
            return mark
        if score == 0:
            self.warnings.append("a failed dive has no award to learn from")
            return replace(mark, failed=True)
        if panel and len(typed) == 1 and abs(typed[0] - score) > ROUNDED_SCORE:
            self.warnings.append(f"using the judges' {score:.2f}, not the typed score {typed[0]:g}")
        if dd and total is not None:
            slack = ROUNDED_TOTAL if len(awards) > 1 else 3 * dd * ROUNDED_SCORE
            if abs(total - 3 * score * dd) > slack:
                typed_total, total = total, round(3 * score * dd, 2)
                self.warnings.append(f"the total should be {total:.2f}, not {typed_total:.2f}")
        return replace(mark, score=score, awards=awards, total=total)

    def text(self, meaning: str) -> str:
        text = self.texts[self.columns[meaning]] if meaning in self.columns else ""
        return "" if text.lower() in BLANKS and meaning != "diver" else text

    def cell[T](self, meaning: str, parse: Callable[[str], T]) -> T | None:
        """What the cell says, or None if it is blank or wrong."""
        text = self.text(meaning)
        return self.attempt(meaning, lambda: parse(text)) if text else None

    def attempt[T](self, meaning: str, work: Callable[[], T]) -> T | None:
        try:
            return work()
        except DivescoreError as error:
            at = self.columns[meaning]
            cell = f"{_letters(at)}{self.number} ({self.layout.header[at]})"
            self.mistakes.append(f"line {self.number}, cell {cell}: {error}")
            return None


def _score_from(total: float, dd: float | None) -> float:
    if not total:
        return 0.0
    if dd is None:
        raise DivescoreError("a total needs its DD, or a listed dive and its height")
    score = round(total / (3 * dd), 9)
    if score > cells.BEST_AWARD:
        raise DivescoreError(f"{total:g} is more than a dive with DD {dd:g} can score")
    return score


def _letters(column: int) -> str:
    """A column's name in a spreadsheet: A to Z, then AA."""
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _lines(numbers: Sequence[int], most: int = 5) -> str:
    more = f" and {len(numbers) - most} more" if len(numbers) > most else ""
    return f"line{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:most]))}{more}"
