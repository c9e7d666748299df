"""Scores real footage from pools that no weight was trained on, and clips without a dive.

python benchmarks/pools.py DATA_FOLDER [--model FILE]
"""

import argparse
import csv
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from divescore import Judge
from divescore.venue.calibrate import cross_validate
from divescore.venue.store import Marked
from divescore.video import list_videos

FOUND_WITHIN_S = 0.25


def complete_dives(judge, folder):
    """Each complete dive's label, with what was found at its entry or None."""
    with (folder / "labels.csv").open(encoding="utf-8") as sheet:
        labels = [label for label in csv.DictReader(sheet) if label["complete"] == "1"]
    found = list(judge.examine(list_videos(folder / label["file"] for label in labels)))

    def matches(each, label):
        gap_s = abs((each.row.entry_s or np.inf) - float(label["entry_s"]))
        return each.video == folder / label["file"] and gap_s <= FOUND_WITHIN_S

    return [(label, next((f for f in found if matches(f, label)), None)) for label in labels]


def naming(title, dives, column):
    said = [(label[column], found.row.cells()[column] if found else "") for label, found in dives]
    wrong = [pair for pair in said if pair[1] and pair[0] != pair[1]]
    given = sum(bool(answer) for _, answer in said)
    print(f"{title}: {len(said)} dives, given {given}, right {given - len(wrong)}; {wrong}")


def phone_awards(dives):
    scored = [(float(label["score"]), f) for label, f in dives if f and f.row.score is not None]
    given = np.array([score for score, _ in scored])
    score, low, high = np.array(
        [(f.row.score, f.row.score_low, f.row.score_high) for _, f in scored]
    ).T
    constant = [np.median(np.delete(given, index)) for index in range(len(given))]
    print(
        f"phone: {len(scored)} of {len(dives)} scored,"
        f" mean error {np.abs(score - given).mean():.2f}"
        f" (the others' median: {np.abs(constant - given).mean():.2f}),"
        f" rank correlation {spearmanr(score, given)[0]:.2f},"
        f" range holds {np.sum((low <= given) & (given <= high))}, width {np.mean(high - low):.2f}"
    )
    marks = [Marked(f.row.file, "", f.row.entry_s, score) for score, f in scored]
    check = cross_validate(marks, [f.assessment for _, f in scored])
    print(f"phone, calibrated leaving one out: mean error {check.error(check.after):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    arguments = parser.parse_args()
    judge = Judge.load(arguments.model)
    dives = complete_dives(judge, arguments.data / "other_pools")
    missed = [label["file"] for label, found in dives if not found]
    print(f"found within {FOUND_WITHIN_S} s: {len(dives) - len(missed)} of {len(dives)}; {missed}")
    print("status:", dict(Counter(str(found.row.status) for _, found in dives if found)))
    real_time = [(label, found) for label, found in dives if label["slow_motion"] == "0"]
    sure = [(label, found) for label, found in real_time if label["dive_sure"] == "1"]
    naming("dive number", sure, "dive")
    naming("  other than 103B", [pair for pair in sure if pair[0]["dive"] != "103B"], "dive")
    naming("height", real_time, "height_m")
    phone_awards([(label, found) for label, found in dives if label["score"]])
    print("no dive:", dict(Counter(str(r.status) for r in judge.score(arguments.data / "no_dive"))))


if __name__ == "__main__":
    main()
