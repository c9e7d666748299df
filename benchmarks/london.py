"""Scores each London fold, from video alone, with the model that was trained without it.

python benchmarks/london.py DATA_FOLDER WORK_FOLDER    (after `divescore train --folds`)
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

from captions import best_constant, show_captions

from divescore import Judge
from divescore.scoring.comment.commentator import Commentator
from divescore.scoring.evaluate import evaluate, pair_rows
from divescore.sheet import read_sheet
from divescore.train.caption import labelled_facts
from divescore.video import list_videos

GROUPS = {"all five folds": "12345", "folds 1-2": "12", "folds 3-5": "345"}


def london_marks(data):
    return read_sheet(data / "london/labels.csv").by_video(list_videos([data / "london/videos"]))


def show(title, pairs):
    print(f"\n{title}")
    for figure in evaluate(pairs).figures:
        if figure.value is not None:
            interval = "" if figure.low is None else f"({figure.low:.3f}-{figure.high:.3f})"
            guess = "" if figure.guess is None else f"guess {figure.guess:.3f}"
            print(f"  {figure.name:28}{figure.value:8.3f} {interval:16}{guess:14} n={figure.dives}")


def held_out(marks, work, fold):
    """The fold's marks paired with rows, and each scored dive's three captions."""
    own = {video: its for video, its in marks.items() if its[0].extra["fold"] == fold}
    judge = Judge.load(work / f"without-fold-{fold}.safetensors")
    examined, commentator = list(judge.examine(list(own))), Commentator.load(judge.weights)
    remarks = [its[0].extra["remarks"] for video, its in marks.items() if video not in own]
    constant, captions = best_constant(list(filter(None, remarks))), []
    for judged in (each for each in examined if each.assessment):
        (mark,), row = own[judged.video], judged.row
        facts = replace(labelled_facts(mark, judged.assessment), dive=mark.dive)
        said = (commentator.caption(judged.assessment, row.score), constant, row.commentary)
        captions.append([(text, mark.extra["remarks"], facts, commentator.heard) for text in said])
    return pair_rows(own, [each.row for each in examined]), captions


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    marks, pairs, captions = london_marks(arguments.data), [], []
    for fold in "12345":
        its_pairs, its_captions = held_out(marks, arguments.work, fold)
        pairs, captions = pairs + its_pairs, captions + its_captions
    for title, folds in GROUPS.items():
        chosen = [(mark, row) for mark, row in pairs if mark.extra["fold"] in folds]
        show(title, chosen)
        for column in ("rotation", "splash"):
            said = Counter((m.extra[column], getattr(r, column)) for m, r in chosen if r)
            print(f"  {column}, (broadcast, measured):", dict(sorted(said.items())))
    print("\nstatus:", dict(Counter(str(row and row.status) for _, row in pairs)))
    timed = [abs(row.entry_s - mark.entry_s) <= 0.25 for mark, row in pairs if row]
    print(f"entry within 0.25 s: {sum(timed)} of {len(pairs)}")
    for title, dives in zip(
        ("broadcast", "constant", "coach"), zip(*captions, strict=True), strict=True
    ):
        show_captions(title, dives)


if __name__ == "__main__":
    main()
