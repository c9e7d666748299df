"""How rows hold up on spoiled copies of the other pools' dives.

python benchmarks/copies.py DATA_FOLDER COPIES_FOLDER [--model FILE] [--list]

COPIES_FOLDER has a folder named for each clip, with `plain.mp4` and any of `harmless/`, `rough/`
and `disturbed/`.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

from pools import complete_labels

from divescore import Judge
from divescore.scoring.notes import Note

NEAR, FAR = 0.3, 0.6  # marks from the plain copy's score


def move(row, plain):
    return round(abs(row.score - plain.score), 1) if row.score is not None else float("inf")


def outcomes(kind, row, plain, label):
    """What can be counted of one copy."""
    if kind == "rough":
        return ["right" if row.dive == label["dive"] else "wrong" if row.dive else "blank"]
    if plain.score is None:
        return ["the plain copy has no score"]
    if kind == "harmless":
        moved = move(row, plain)
        how = f"within {NEAR}" if moved <= NEAR else "between" if moved <= FAR else f"beyond {FAR}"
        return [how, "same number" if row.dive == plain.dive else "another number or a blank"]
    if row.entry_s is None:
        return ["not found"]
    misnamed = row.dive not in ("", label["dive"]) or row.height_m not in (None, 1)
    noted = set(row.note.split("; ")) - set(plain.note.split("; ")) - {Note.UNFAMILIAR}
    wrong = misnamed or (row.score is not None and move(row, plain) > FAR)
    return ["found", *["wrong with no note"] * (wrong and not noted)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("copies", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--list", action="store_true", help="print every copy's row")
    arguments = parser.parse_args()
    labels = {Path(label["file"]).stem: label for label in complete_labels(arguments.data)}
    # A copy's row is the one that says most: a bystander's leap is no failure to find the dive.
    rows = Judge.load(arguments.model).score(arguments.copies)
    rows.sort(key=lambda row: (row.score is not None, row.entry_s is not None))
    best = {Path(row.file).relative_to(arguments.copies): row for row in rows}
    counts = defaultdict(Counter)
    for path, row in sorted(best.items()):
        if len(path.parts) == 3:
            clip, kind, _ = path.parts
            plain = best[Path(clip, "plain.mp4")]
            found = outcomes(kind, row, plain, labels[clip])
            counts[kind].update(["copies", *found])
            if arguments.list:
                print(path, row.dive, row.height_m, row.score, plain.score, found, row.note[:50])
    for kind, count in counts.items():
        print(f"{kind}: {dict(count)}")


if __name__ == "__main__":
    main()
