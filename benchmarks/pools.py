"""Scores real footage from pools that no weight was trained on, and clips without a dive.

python benchmarks/pools.py DATA_FOLDER [--model FILE]
"""

import argparse
import csv
import re
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from divescore import Judge
from divescore.scoring.award.learned import VenueAward
from divescore.scoring.comment.coach import compare
from divescore.video import list_videos

FOUND_WITHIN_S = 0.25
# The scorer's words for each fault, and for its opposite, by the phase that they are said of.
NOTED = {
    "take-off": {"low": ("low", "high"), "lean": ("forward|lean", "$^")},
    "flight": {"loose": ("open", "tight"), "knees": ("bent", "$^")},
    "entry": {
        "over": ("over", "short|good"),
        "short": ("short", "over|good"),
        "late": ("open|bent", "$^"),
        "splash": ("(?<!little )sp?lash", "little sp?lash"),
    },
}


def complete_labels(data):
    with (data / "other_pools/labels.csv").open(encoding="utf-8") as sheet:
        return [label for label in csv.DictReader(sheet) if label["complete"] == "1"]


def complete_dives(judge, data):
    """Each complete dive's label, with what was found at its entry or None."""
    folder, labels = data / "other_pools", complete_labels(data)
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
    pools = np.array([label["venue"] for label, f in dives if f and f.row.score is not None])
    assessed, levelled, calibrated = [f.assessment for _, f in scored], [], []
    for index, pool in enumerate(pools):
        # The severity that gives the other pools' dives their mean award, as a factor on ours.
        factor = np.log(given[pools != pool] / 10).mean() / np.log(score[pools != pool] / 10).mean()
        levelled.append(10 * (score[index] / 10) ** factor)
        venue = VenueAward.fit(assessed[:index] + assessed[index + 1 :], np.delete(given, index))
        calibrated.append(venue.awards([assessed[index]])[0].score)
    print(
        f"  with the level set on the other pools: error {np.abs(levelled - given).mean():.2f},"
        f" rank correlation {spearmanr(levelled, given)[0]:.2f},"
        f" range holds {np.sum(np.abs(levelled - given) <= (high - low) / 2)}"
    )
    print(f"  calibrated, leaving one out: error {np.abs(calibrated - given).mean():.2f}")


def words(dives):
    """The comments against the scorer's notes, and how often each thing is said."""
    noted, named, contradictions, said = 0, 0, [], Counter()
    scored = [(label, found) for label, found in dives if found and found.assessment]
    for label, found in scored:
        text = found.row.commentary.lower()
        faults, praise = (
            {each.fault for each in side if each.words in text}
            for side in compare(found.assessment)
        )
        faults = {found.row.rotation if name == "rotation" else name for name in faults}
        said.update([*faults, *(f"praise: {name}" for name in praise)])
        phases = dict(re.findall(r"([\w-]+): ([^;]*)", label["scorer_notes"].lower()))
        for phase, note in phases.items():
            for fault, (for_it, against) in NOTED[phase].items():
                blamed = bool(re.search(for_it, note))
                noted, named = noted + blamed, named + (blamed and fault in faults)
                praised = ("rotation" if fault in ("short", "over") else fault) in praise
                if (blamed and praised) or (re.search(against, note) and fault in faults):
                    contradictions.append((label["file"], fault))
    print(f"noted faults named: {named} of {noted}; contradictions: {contradictions}")
    print(f"said in {len(scored)} comments:", dict(said.most_common()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    arguments = parser.parse_args()
    judge = Judge.load(arguments.model)
    dives = complete_dives(judge, arguments.data)
    missed = [label["file"] for label, found in dives if not found]
    print(f"found within {FOUND_WITHIN_S} s: {len(dives) - len(missed)} of {len(dives)}; {missed}")
    print("status:", dict(Counter(str(found.row.status) for _, found in dives if found)))
    real_time = [(label, found) for label, found in dives if label["slow_motion"] == "0"]
    sure = [(label, found) for label, found in real_time if label["dive_sure"] == "1"]
    naming("dive number", sure, "dive")
    naming("  other than 103B", [pair for pair in sure if pair[0]["dive"] != "103B"], "dive")
    naming("height", real_time, "height_m")
    phone_awards([(label, found) for label, found in dives if label["score"]])
    words(dives)
    print("no dive:", dict(Counter(str(r.status) for r in judge.score(arguments.data / "no_dive"))))


if __name__ == "__main__":
    main()
