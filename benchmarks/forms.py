"""Checks that one dive scores alike in many file forms, and that bad files get no score.

python benchmarks/forms.py FOLDER...

Each folder holds `same/` (with `plain.mp4` as the reference), `bad/` and `ignored/`.
"""

import sys
from pathlib import Path

from divescore import Judge

TOLERANCE, CHAT_APP_TOLERANCE = 0.3, 0.5


def alike(name, rows, plain):
    tolerance = CHAT_APP_TOLERANCE if "chat-app" in name else TOLERANCE
    if len(rows) != 1 or rows[0].score is None or rows[0].dive != plain.dive:
        return False
    return round(abs(rows[0].score - plain.score), 1) <= tolerance


def main():
    judge = Judge.load()
    for folder in map(Path, sys.argv[1:]):
        rows = {"same": {}, "bad": {}, "ignored": {}}
        for row in judge.score(folder):
            rows[Path(row.file).parent.name].setdefault(Path(row.file).name, []).append(row)
        (plain,) = rows["same"]["plain.mp4"]
        odd = {
            name: [(row.dive, row.score) for row in its]
            for name, its in rows["same"].items()
            if not alike(name, its, plain)
        }
        scored = [
            name for name, its in rows["bad"].items() if any(r.score or not r.note for r in its)
        ]
        print(f"{folder.name}: {plain.dive} {plain.score}")
        print(f"  {len(odd)} of {len(rows['same'])} differ {odd}")
        print(f"  bad files scored or without a reason {scored}")
        print(f"  ignored files listed {len(rows['ignored'])}")


if __name__ == "__main__":
    main()
