"""How well divescore's rows agree with a person's marks, beside what a trivial guess achieves."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import bootstrap, spearmanr

from divescore import rules
from divescore.rows import Row
from divescore.sheet import Mark, pair_marks

Pair = tuple[Mark, Row | None]
Metric = Callable[[NDArray, NDArray], float]

RESAMPLES = 1000
# An interval from fewer dives says more about the resampling than about the judge.
FEWEST_FOR_INTERVAL = 5
ATTRIBUTES = {
    "position": "position",
    "armstand": "armstand",
    "direction": "direction",
    "somersaults": "half_somersaults",
    "twists": "half_twists",
}


@dataclass(frozen=True)
class Figure:
    """A `value` over `dives` dives, its 95% bootstrap interval and the trivial `guess`'s value.

    Each is None where it is undefined, such as a rank correlation of equal scores.
    """

    name: str
    value: float | None
    low: float | None
    high: float | None
    guess: float | None
    dives: int


@dataclass(frozen=True)
class Evaluation:
    """The figures for which the sheet has marks, by name: `evaluation["dive_accuracy"].value`."""

    figures: tuple[Figure, ...]

    def __getitem__(self, name: str) -> Figure:
        return {figure.name: figure for figure in self.figures}[name]


def pair_rows(marks: Mapping[Path, Sequence[Mark]], rows: Iterable[Row]) -> list[Pair]:
    """Each mark that can be checked, with the row for its dive, or None if that was not found."""
    found = defaultdict(list)
    for row in rows:
        if row.entry_s is not None:
            found[row.file].append((row.entry_s, row))
    pairs: list[Pair] = []
    for video, its_marks in marks.items():
        dives = found[video.as_posix()]
        paired = pair_marks(its_marks, [entry_s for entry_s, _ in dives])
        by_mark = {
            (mark.line, mark.dive, mark.score): row
            for mark, (_, row) in zip(paired, dives, strict=True)
            if mark
        }
        pairs += [
            (mark, by_mark.get((mark.line, mark.dive, mark.score)))
            for mark in its_marks
            if is_checkable(mark)
        ]
    return pairs


def is_checkable(mark: Mark) -> bool:
    return not mark.failed and any((mark.score, mark.dive, mark.height_m))


def evaluate(pairs: Sequence[Pair]) -> Evaluation:
    """Errors and correlations cover the dives that got a value; the blanks are counted beside.

    The trivial guess is the marks' median award (for a total, at the dive's true DD), the range
    from their 10th to their 90th percentile, and their commonest dive, attribute or height.
    """
    filled = [(mark, row or Row(mark.file)) for mark, row in pairs]
    scored = [(mark, row) for mark, row in filled if mark.score is not None]
    return Evaluation(
        (
            *_count("dives_not_found", [row is None for _, row in pairs]),
            *_score_figures(scored),
            *_dive_figures([(mark.dive, row.dive) for mark, row in filled if mark.dive]),
            *_height_figures([(m.height_m, row.height_m) for m, row in filled if m.height_m]),
        )
    )


def _score_figures(pairs: Sequence[tuple[Mark, Row]]) -> Iterator[Figure]:
    if not pairs:
        return
    # None becomes NaN, which stands for a blank from here on.
    award, dd, typed_total = np.array([(m.score, _dd(m), m.total) for m, _ in pairs], float).T
    score, low, high, total = np.array(
        [(row.score, row.score_low, row.score_high, row.total) for _, row in pairs], float
    ).T
    median = np.median(award)
    yield from _agreement("award", award, score, np.full_like(award, median))
    true_total = np.where(np.isnan(typed_total), 3 * award * dd, typed_total)
    known = ~np.isnan(true_total + dd)
    yield from _agreement("total", true_total[known], total[known], 3 * median * dd[known])

    ranged = ~np.isnan(low + high)
    ranges = np.stack([low, high], axis=1)[ranged]
    guess = np.broadcast_to(np.percentile(award, [10, 90]), ranges.shape)
    yield _figure("range_coverage", _coverage, award[ranged], ranges, guess)
    yield _figure("range_width", _width, award[ranged], ranges, guess)


def _dd(mark: Mark) -> float | None:
    """The DD of the day: as typed, else as the total implies, else the table's."""
    if mark.dd:
        return mark.dd
    if mark.total and mark.score:
        return mark.total / (3 * mark.score)
    return rules.dd(mark.dive, mark.height_m) if mark.dive and mark.height_m else None


def _agreement(name: str, true: NDArray, said: NDArray, guess: NDArray) -> Iterator[Figure]:
    if not len(true):
        return
    span = np.ptp(true) or np.nan
    given = ~np.isnan(said)
    metrics: dict[str, Metric] = {
        "rank_correlation": _rank_correlation,
        "mean_error": lambda true, said: np.abs(said - true).mean(),
        "squared_error": lambda true, said: np.square(said - true).mean(),
        "relative_l2_x100": lambda true, said: 100 * np.square((said - true) / span).mean(),
    }
    yield from _count(f"{name}_blank", ~given)
    for metric_name, metric in metrics.items():
        yield _figure(f"{name}_{metric_name}", metric, true[given], said[given], guess[given])


def _dive_figures(pairs: Sequence[tuple[rules.Dive, str]]) -> Iterator[Figure]:
    if not pairs:
        return
    true = [dive for dive, _ in pairs]
    said = [rules.parse_dive(number) if number else None for _, number in pairs]
    yield from _naming("dive", true, said)
    for name, attribute in ATTRIBUTES.items():
        codes = _codes(
            *([dive and getattr(dive, attribute) for dive in dives] for dives in (true, said))
        )
        yield _figure(f"{name}_accuracy", _accuracy, *codes)
        yield _figure(f"{name}_macro_f1", _macro_f1, *codes)


def _height_figures(pairs: Sequence[tuple[float, float | None]]) -> Iterator[Figure]:
    if pairs:
        yield from _naming("height", *zip(*pairs, strict=True))


def _naming(name: str, true: Sequence[Hashable], said: Sequence[Hashable]) -> Iterator[Figure]:
    """Accuracy with a blank counted as wrong, and then among the answers given."""
    codes = _codes(true, said)
    given = np.array([value is not None for value in said])
    yield from _count(f"{name}_blank", ~given)
    yield _figure(f"{name}_accuracy", _accuracy, *codes)
    yield _figure(f"{name}_accuracy_when_given", _accuracy, *codes[:, given])


def _codes(true: Sequence[Hashable], said: Sequence[Hashable]) -> NDArray:
    """(3, dives) class numbers: true, said (-1 for a blank), and the commonest true one."""
    classes = {value: code for code, value in enumerate(dict.fromkeys([*true, *said]))} | {None: -1}
    guess = [Counter(true).most_common(1)[0][0]] * len(true)
    return np.array([[classes[value] for value in values] for values in (true, said, guess)])


def _count(name: str, flags: ArrayLike) -> Iterator[Figure]:
    if np.size(flags):
        yield Figure(name, int(np.asarray(flags).sum()), None, None, None, np.size(flags))


def _figure(name: str, metric: Metric, true: NDArray, said: NDArray, guess: NDArray) -> Figure:
    dives = len(true)
    value = metric(true, said) if dives else np.nan
    if np.isnan(value):
        return Figure(name, None, None, None, None, dives)
    low = high = None
    if dives >= FEWEST_FOR_INTERVAL:
        with warnings.catch_warnings(action="ignore"):  # of resamples with nothing to rank
            resampled = bootstrap(
                (np.arange(dives),),
                lambda picks: metric(true[picks], said[picks]),
                n_resamples=RESAMPLES,
                vectorized=False,
                method="percentile",
                rng=np.random.default_rng(0),
            )
        low, high = map(float, np.nanpercentile(resampled.bootstrap_distribution, [2.5, 97.5]))
    return Figure(name, float(value), low, high, float(metric(true, guess)), dives)


def _rank_correlation(true: NDArray, said: NDArray) -> float:
    """Spearman's. Saying the same of every dive earns 0; equal marks leave nothing to rank."""
    true, said = true.round(6), said.round(6)  # equal totals must tie, however they were formed
    if not np.ptp(true):
        return np.nan
    if not np.ptp(said):
        return 0.0
    return spearmanr(true, said).statistic


def _coverage(true: NDArray, ranges: NDArray) -> float:
    return np.mean((ranges[:, 0] - 1e-6 <= true) & (true <= ranges[:, 1] + 1e-6))


def _width(_: NDArray, ranges: NDArray) -> float:
    return np.mean(ranges[:, 1] - ranges[:, 0])


def _accuracy(true: NDArray, said: NDArray) -> float:
    return np.mean(true == said)


def _macro_f1(true: NDArray, said: NDArray) -> float:
    """The mean F1 of the classes that the marks hold."""
    classes = np.unique(true)[:, None]
    is_true, is_said = true == classes, said == classes
    return np.mean(2 * (is_true & is_said).sum(1) / (is_true.sum(1) + is_said.sum(1)))
