"""Each diver's repetitions of each dive, taken together."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from divescore.rows import Row

LEANING_SHARE = 0.5  # of the entries seen, for a tendency; and at least two of them


@dataclass(frozen=True)
class Repetitions:
    diver: str
    dive: str
    height_m: float | None
    count: int
    median: float
    best: float
    best_at: int  # its place among the rows
    tendency: str


def tendency(rotations: Sequence[str]) -> str:
    counts = Counter(filter(None, rotations))
    if counts.total() < 2:
        return next(iter(counts), "")
    (word, most), *others = counts.most_common()
    if most < LEANING_SHARE * counts.total() or (others and others[0][1] == most):
        return "mixed"
    return f"{word}, {most} of {counts.total()}"


def summarise(rows: Sequence[Row]) -> list[Repetitions]:
    """By diver, with the unnamed last, and then by height and dive."""
    groups = defaultdict(list)
    for at, row in enumerate(rows):
        if row.score is not None:
            key = (not row.diver, row.diver.casefold(), row.height_m or 0, row.dive)
            groups[key].append((row.score, at))
    summaries = []
    for _, scored in sorted(groups.items()):
        scores, places = zip(*scored, strict=True)
        first, best = rows[places[0]], max(scores)
        summaries.append(
            Repetitions(
                first.diver,
                first.dive,
                first.height_m,
                len(scores),
                median(scores),
                best,
                places[scores.index(best)],
                tendency([rows[at].rotation for at in places]),
            )
        )
    return summaries
