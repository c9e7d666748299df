"""Which row of this run stands for the same dive as which row of an old file.

A name alone is not proof, because phones reuse theirs. When in doubt the rows stay apart: that
costs a second row for one dive, where a wrong match would give a dive another's mark.
"""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

from divescore.errors import DivescoreError
from divescore.rows import Row, Status
from divescore.sheet import cells
from divescore.sheet.matching import Disk, match_times, path_parts, same_moment

Cells = Mapping[str, str]

# Two runs agree on an entry far better than this, and two dives are further apart.
SAME_DIVE_S = 1.0
# Two models seldom differ by more than this on one dive, and hardly ever in two of them.
LIKENESS = {"entry_s": 0.15, "flight_s": 0.15, "distance_m": 0.5, "entry_angle_deg": 15}


def match_rows(
    olds: Sequence[Cells], videos: Mapping[str, Sequence[Row]], folder: Path
) -> Iterator[tuple[str, list[int], dict[int, int]]]:
    """For each video of this run, its old rows and, by the index of each new row, its old one.

    `folder` is the old file's.
    """
    by_name, on_disk = defaultdict(list), cache(Disk(folder).named)
    for at, old in enumerate(olds):
        by_name[path_parts(old["file"])[-1]].append(at)
    taken: set[int] = set()
    left = dict(videos)
    # Rows go to the videos that they name before any is taken to have moved.
    for moved in (False, True):
        for file, rows in list(left.items()):
            start, real = _start(rows), os.path.realpath(file)
            mine = []
            for at in by_name[path_parts(file)[-1]]:
                old, there = olds[at], on_disk(olds[at]["file"])
                if at in taken or (there and real not in there):
                    continue
                if moved != (there == {real} or (not there and _names(old["file"], file))):
                    entry = start and start + timedelta(seconds=min(entry_s(old) or 0, 86_400))
                    filmed = same_moment(old.get("recorded", ""), entry, dated=moved)
                    if filmed is not False:
                        mine.append((at, bool(filmed)))
            pairs = _pair([(olds[at], filmed) for at, filmed in mine], rows, moved)
            same = [at for at, filmed in mine if filmed or (pairs and not moved)]
            if not moved and not pairs:  # "no dive" and "unreadable" are of no lasting interest
                same += [at for at, filmed in mine if not filmed and entry_s(olds[at]) is None]
            heirs = {new: mine[old][0] for new, old in pairs.items()}
            if same or heirs:
                taken.update(same, heirs.values())
                del left[file]
                yield file, sorted({*same, *heirs.values()}), heirs


def _names(old: str, file: str) -> bool:
    """Whether a name that is not on disk from here is this file's, as seen from another folder."""
    typed = path_parts(old)
    ending = path_parts(os.path.normpath(Path(file).absolute()))[-len(typed) :]
    return old == file or (len(typed) > 1 and typed == ending)


def _pair(olds: Sequence[tuple[Cells, bool]], new: Sequence[Row], moved: bool) -> dict[int, int]:
    """For each new row of one video, the index of the old row for the same dive."""
    old_times, new_times = [entry_s(old) for old, _ in olds], [row.entry_s for row in new]
    near = match_times(old_times, new_times, SAME_DIVE_S)
    pairs = {
        at: old for at, old in near.items() if olds[old][1] or _alike(olds[old][0], new[at], moved)
    }
    dives = min(sum(each is not None for each in times) for times in (old_times, new_times))
    if 2 * len(pairs) < dives and not any(filmed for _, filmed in olds):
        return {}  # two long recordings have a few entries at the same time by chance
    if moved:
        return pairs
    old_untimed = [at for at, (old, _) in enumerate(olds) if not old.get("entry_s")]
    if old_untimed and len(olds) == len(new) == 1:
        return {0: 0}
    new_untimed = [at for at, time_s in enumerate(new_times) if time_s is None]
    return pairs | dict(zip(new_untimed, old_untimed, strict=False))


def _alike(old: Cells, row: Row, exactly: bool) -> bool:
    printed = row.cells()
    gaps = [
        abs(before - now) / slack
        for name, slack in LIKENESS.items()
        if (before := number(old.get(name, ""))) is not None
        and (now := number(printed[name])) is not None
    ]
    return len(gaps) > 1 and not any(gaps) if exactly else sum(gap > 1.01 for gap in gaps) < 2


def _start(rows: Sequence[Row]) -> datetime | None:
    for row in rows:
        if ":" in row.recorded and row.status != Status.UNREADABLE:
            with suppress(ValueError):
                return datetime.fromisoformat(row.recorded) - timedelta(seconds=row.entry_s or 0)
    return None


def entry_s(old: Cells) -> float | None:
    with suppress(DivescoreError):
        return cells.time_s(old.get("entry_s", ""))
    return None


def number(text: str) -> float | None:
    with suppress(ValueError):
        return float(text.replace(",", "."))
    return None
