"""The practice report."""

from pathlib import Path

from divescore.names import name_order
from divescore.pages import summary
from divescore.pages.cards import Cards
from divescore.pages.folder import Folder
from divescore.pages.gallery import gallery
from divescore.pages.templates import render
from divescore.rows import Row
from divescore.scoring.announce import Judged


class Report:
    """Making one refuses, before any work, a folder that cannot take it.

    `venue` is a venue's name or file, and `jobs` the most cores to draw pictures on.
    """

    def __init__(
        self, path: Path, venue: str | Path | None = None, jobs: int | None = None
    ) -> None:
        self.folder = Folder(path)
        self._venue = Path(venue or "").stem  # the folders above it are nobody's business
        self._cards = Cards(self.folder, jobs)

    def add(self, judged: Judged) -> Row:
        """Gives back its row, while its pictures are still being drawn."""
        self._cards.add(judged)
        return judged.row

    def write_practice(self) -> None:
        cards = self._cards.finished()
        rows = [card.row for card in cards]
        page = render(
            "practice.html",
            **gallery(cards, [row.file for row in rows]),
            venue=self._venue,
            days=summary.days(rows),
            ranked=summary.ranked(rows, range(len(rows))),
            dive_labels=sorted(set(map(summary.dive_label, rows)), key=name_order),
        )
        self.folder.publish(page)
