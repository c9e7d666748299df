"""The page of `divescore evaluate`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from divescore.pages import explain
from divescore.pages.cards import Cards
from divescore.pages.folder import Folder
from divescore.pages.gallery import gallery
from divescore.pages.templates import render
from divescore.rows import Row, Status
from divescore.scoring.announce import Judged
from divescore.scoring.evaluate import Evaluation, Pair
from divescore.sheet import Mark

WORST_MISSES = 10
LEAST_MISS = 0.25  # a coach's half points cannot tell less


class EvaluationReport:
    """Making one refuses, before any work, a folder that cannot take it."""

    def __init__(self, path: Path) -> None:
        self.folder = Folder(path)
        self._judged: dict[Row, Judged] = {}

    def add(self, judged: Judged) -> Row:
        """Gives back its row. Pictures wait until it is known which dives are the worst misses."""
        self._judged[judged.row] = judged
        return judged.row

    def write(
        self,
        marks: Mapping[Path, Sequence[Mark]],
        pairs: Sequence[Pair],
        evaluation: Evaluation,
        warnings: Sequence[str],
        training_known: bool,
    ) -> None:
        """`warnings` head the page. A model may not say what it was trained on."""
        misses = {
            (mark, row): abs(mark.score - row.score)
            for mark, row in pairs
            if row and mark.score is not None and row.score is not None
        }
        scored = sorted(misses, key=lambda pair: -misses[pair])
        worst = [pair for pair in scored[:WORST_MISSES] if misses[pair] > LEAST_MISS]
        cards = Cards(self.folder)
        for _, row in worst:
            cards.add(self._judged[row])
        figures = [figure for figure in evaluation.figures if figure.value is not None]
        page = render(
            "evaluation.html",
            **gallery(cards.finished(), [video.as_posix() for video in marks]),
            warnings=warnings,
            training_known=training_known,
            sentences=list(explain.sentences(pairs, evaluation)),
            scored=scored,
            worst=[mark for mark, _ in worst],
            misnamed=list(_misnamed(pairs)),
            unscored=list(self._unscored(marks, pairs)),
            figures=[(figure, explain.meaning(figure)) for figure in figures],
        )
        self.folder.publish(page)

    def _unscored(
        self, marks: Mapping[Path, Sequence[Mark]], pairs: Sequence[Pair]
    ) -> Iterator[tuple[Mark, str, str]]:
        """Each mark without a score, its video, and why."""
        files = {mark: video.as_posix() for video, its in marks.items() for mark in its}
        reasons = defaultdict(list)  # what is said of a whole file, with a fault first
        for row in sorted(self._judged, key=lambda row: row.status != Status.UNREADABLE):
            if row.entry_s is None:
                reasons[row.file].append(row.note)
        for mark, found in pairs:
            if found is None:
                yield mark, files[mark], [*reasons[files[mark]], "no dive was found for it"][0]
            elif found.score is None:
                yield mark, found.file, found.note


def _misnamed(pairs: Sequence[Pair]) -> Iterator[tuple[Row, str, str]]:
    """A scored dive's row, what the sheet says, and what the row says instead."""
    for mark, row in pairs:
        if row is None or row.score is None:
            continue
        if mark.dive and mark.dive.number != row.dive:
            yield row, mark.dive.number, row.dive
        if mark.height_m and mark.height_m != row.height_m:
            yield row, f"{mark.height_m:g}\xa0m", f"{row.height_m:g}\xa0m" if row.height_m else ""
