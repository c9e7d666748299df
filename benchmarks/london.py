"""Scores each London fold, from video alone, with the model that was trained without it.

python benchmarks/london.py DATA_FOLDER WORK_FOLDER    (after `divescore train --folds`)
"""

import argparse
from collections import Counter
from pathlib import Path

from divescore import Judge
from divescore.evaluate import evaluate, pair_rows
from divescore.sheet import read_sheet
from divescore.video import list_videos

GROUPS = {"all five folds": "12345", "folds 1-2": "12", "folds 3-5": "345"}


def london_marks(data):
    return read_sheet(data / "london/labels.csv").by_video(list_videos([data / "london/videos"]))


def show(title, pairs, only=()):
    print(f"\n{title}")
    for figure in evaluate(pairs).figures:
        if figure.value is not None and (not only or figure.name in only):
            interval = "" if figure.low is None else f"({figure.low:.3f}-{figure.high:.3f})"
            guess = "" if figure.guess is None else f"guess {figure.guess:.3f}"
            print(f"  {figure.name:28}{figure.value:8.3f} {interval:16}{guess:14} n={figure.dives}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    marks, pairs, statuses = london_marks(arguments.data), [], Counter()
    for fold in "12345":
        held_out = {video: its for video, its in marks.items() if its[0].extra["fold"] == fold}
        rows = Judge.load(arguments.work / f"without-fold-{fold}.safetensors").score(*held_out)
        statuses.update(str(row.status) for row in rows)
        pairs += pair_rows(held_out, rows)
    for title, folds in GROUPS.items():
        show(title, [(mark, row) for mark, row in pairs if mark.extra["fold"] in folds])
    print("\nstatus:", dict(statuses))
    timed = [abs(row.entry_s - mark.entry_s) <= 0.25 for mark, row in pairs if row]
    print(f"entry within 0.25 s: {sum(timed)} of {len(pairs)}")
    for column in ("rotation", "splash"):
        said = Counter(
            (m.extra[column], getattr(r, column)) for m, r in pairs if r and m.extra.get(column)
        )
        print(f"{column}, (broadcast, measured):", dict(sorted(said.items())))


if __name__ == "__main__":
    main()
