"""The before-and-after table of a calibration, and the dives that coach and model dispute."""

import numpy as np
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from divescore.output.table import clock, printable
lazy from divescore.venue.check import Check

DISPUTED = 5


def _table(title: str, first: str, *others: str) -> Table:
    table = Table(
        first, title=title, title_justify="left", title_style="bold", box=None, pad_edge=False
    )
    for heading in others:
        table.add_column(heading, justify="right")
    return table


def calibration_tables(check: Check, marks: int) -> list[RenderableType]:
    """`check` may be on a sample of the venue's `marks`."""
    given = check.given
    count = f"{len(given)} of {marks}" if marks > len(given) else marks
    title = f"{count} marks, each {check.left_out_by} left out in turn"
    summary = _table(title, "", "mean error", "within 0.5", "range holds", "range width")
    guesses = {
        "before": check.before,
        "after": check.after,
        "always the coach's median": check.median,
    }
    for name, awards in guesses.items():
        score, low, high = awards.T
        near, held = np.abs(score - given) < 0.501, (low - 1e-6 <= given) & (given <= high + 1e-6)
        summary.add_row(
            name,
            f"{check.error(awards):.2f}",
            f"{near.mean():.0%}",
            f"{held.mean():.0%}",
            f"{np.mean(high - low):.1f}",
        )

    disputed = _table(
        "Where coach and model differ most", "file", "entry", "dive", "coach", "model"
    )
    for index in np.argsort(-np.abs(check.after[:, 0] - given), stable=True)[:DISPUTED]:
        mark = check.marks[index]
        disputed.add_row(
            Text(printable(mark.file)),
            clock(mark.entry_s),
            check.dives[index],
            f"{given[index]:.1f}",
            f"{check.after[index, 0]:.1f}",
        )
    return [summary, "", disputed]
