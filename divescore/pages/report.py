"""Gathers judged dives, and fills the templates with them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from divescore.output.table import shared_folder
from divescore.pages.folder import Folder
from divescore.pages.illustrate import illustrate
from divescore.pages.summary import summarise
from divescore.pages.templates import render
from divescore.rows import Row
from divescore.scoring.comment.coach import Loss, losses

if TYPE_CHECKING:
    from divescore.scoring.announce import Judged
    from divescore.scoring.evaluate import Evaluation, Pair

WORST_MISSES = 10


@dataclass(frozen=True)
class Pictures:
    """Addresses within the report."""

    strobe: str
    entry: str
    clip: str
    poster: str
    spin: int


@dataclass(frozen=True)
class Card:
    row: Row
    losses: Sequence[Loss] = ()
    pictures: Pictures | None = None


class Report:
    """Pictures go to the folder as dives are added, so that memory does not grow with them."""

    def __init__(self, path: Path) -> None:
        self.folder = Folder(path)
        self._cards: list[Card] = []

    def add(self, judged: "Judged") -> Row:
        """Gives back its row."""
        row, pictures = judged.row, None
        if judged.analysis and judged.analysis.geometry:
            drawn, store = illustrate(judged.video, judged.analysis.geometry), self.folder.store
            pictures = Pictures(
                store(drawn.strobe_jpeg, ".jpg"),
                store(drawn.entry_jpeg, ".jpg"),
                store(drawn.clip_mp4, ".mp4"),
                store(drawn.poster_jpeg, ".jpg"),
                drawn.spin,
            )
        lost = losses(judged.assessment, row.score or 0) if judged.assessment else ()
        self._cards.append(Card(row, lost, pictures))
        return row

    def _write(self, template: str, **values: object) -> None:
        # A page may be passed around, and the folders above the videos are nobody's business.
        videos = {card.row.file: Path(card.row.file).absolute() for card in self._cards}
        folder = shared_folder(list(videos.values()))
        names = {file: video.as_posix().removeprefix(folder) for file, video in videos.items()}
        values["short"] = lambda file: names.get(file, Path(file).name)
        self.folder.publish(render(template, **values))

    def write_practice(self) -> None:
        summary = summarise([card.row for card in self._cards])
        self._write("practice.html", cards=self._cards, summary=summary)

    def write_evaluation(self, pairs: "Sequence[Pair]", evaluation: "Evaluation") -> None:
        cards = {card.row: card for card in self._cards}
        marked = [(mark, row) for mark, row in pairs if mark.score is not None]
        scored = [(mark, cards[row]) for mark, row in marked if row and row.score is not None]
        scored.sort(key=lambda pair: -abs((pair[0].score or 0) - (pair[1].row.score or 0)))
        self._write(
            "evaluation.html",
            scored=scored,
            worst=scored[:WORST_MISSES],
            unscored=[(mark, row) for mark, row in marked if not row or row.score is None],
            figures=evaluation.figures,
        )
