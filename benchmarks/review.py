"""How quick `divescore review` is in headless Chromium, and how a large venue slows things.

python benchmarks/review.py SCRATCH_FOLDER [--dives 30 300] [--marks 2000] [--season 20000]

Practices are copies of the simulated examples, each with other bytes after its end. To spare their
analysis, a copy is given its original's in a private cache. Every loop is cut and encoded afresh.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np
from playwright.sync_api import expect, sync_playwright

from divescore import Judge
from divescore.venue import Said, open_venue
from divescore.venue.analyses import put_analysis
from divescore.venue.record import judge_known, put_judged

EXAMPLES = sorted((Path(__file__).parents[1] / "examples").glob("*.mp4"))
DIVESCORE = [sys.executable, "-m", "divescore"]
MARKED, KEYS = 30, "abgj"
WATCH_S = 2.0  # that the coach gives each dive, which is less than one loop
# From the key that gives an award to the first frame of the next clip.
STOPWATCH = """() => {
  const video = document.querySelector("video");
  window.waits = [];
  addEventListener("keydown", ({key, timeStamp}) => {
    const shown = () => waits.push((performance.now() - timeStamp) / 1000);
    const framed = () => video.requestVideoFrameCallback(shown);
    if (key === "Enter") video.addEventListener("loadstart", framed, {once: true});
  }, true);
}"""


def copy_practice(judge, folder, count):
    folder.mkdir(exist_ok=True)
    originals = [(video.path, list(video)) for video in judge.analyser.analyse(EXAMPLES)]
    for index, (original, dives) in zip(range(count), cycle(originals)):
        copy = folder / f"{index}.mp4"
        copy.write_bytes(original.read_bytes() + b"\0\0\0\x0cfree" + index.to_bytes(4))
        judge.analyser._cache.entry(copy, False, lambda: None).write(dives, None)
    return folder


def mark_by_keyboard(folder, count, venue):
    order = ",".join(f"Diver {key.upper()}" for key in KEYS)
    command = [*DIVESCORE, "review", folder, "--venue", venue, "--order", order, "--no-browser"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        began, rng = time.monotonic(), np.random.default_rng(0)
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
            try:
                page.goto(run.stdout.readline().decode().strip())
                expect(page.locator("video")).to_have_js_property("readyState", 4)
                first_s = time.monotonic() - began
                expect(page.locator("#count")).to_contain_text(f"of {count}")
                all_s = time.monotonic() - began
                page.evaluate(STOPWATCH)
                for turn in range(1, MARKED + 1):
                    time.sleep(WATCH_S)
                    page.keyboard.type(f"{rng.choice(list(KEYS))}{rng.integers(3, 8)}.\n")
                    while turn < count and page.evaluate("waits.length") < turn:
                        time.sleep(0.05)
                waits_s = page.evaluate("waits")
                page.get_by_role("button", name="Finish").click()
                run.wait(300)
            finally:
                run.kill()
    saved = sum(dive.said.marked and bool(dive.said.diver) for dive in open_venue(venue).dives())
    print(
        f"{count} dives: the first plays after {first_s:.1f} s, all are listed by {all_s:.1f} s;"
        f" {saved} named and marked at 4 keys each; the next clip shows in"
        f" {np.median(waits_s):.2f} s (median), at worst {max(waits_s):.2f} s"
    )


def fill_venue(judge, path, dives, marks):
    """The examples' evidence with noise, and a strict coach's marks for the first of them."""
    rng, originals = np.random.default_rng(0), list(judge.examine(EXAMPLES))
    with open_venue(path, write=True).writing() as tables:
        for index, original in zip(range(dives), cycle(originals)):
            seen = original.analysis.evidence
            noisy = {
                name: getattr(seen, name) * rng.normal(1, 0.1, getattr(seen, name).shape)
                for name in ("appearance", "scene", "embedding")
            }
            analysis = replace(original.analysis, evidence=replace(seen, **noisy))
            tables.put_video(f"{index:048}", Path(f"{index}.mp4"), None)
            dive_id = tables.add_dive(f"{index:048}", analysis.entry_s)
            put_analysis(tables, dive_id, analysis, judge.analyser.model_id, False)
            if index < marks:
                score = round(2 * (original.row.score - rng.normal(1, 0.4))) / 2
                tables.say(dive_id, Said(max(score, 0.5), original.row.dive, diver=str(index % 9)))
            put_judged(tables, *judge_known(judge.scorer, [(tables.dive(dive_id), analysis)])[0])


def timed(title, *arguments):
    began, before = time.monotonic(), os.times()
    subprocess.run([*DIVESCORE, *arguments], capture_output=True, check=True)
    cpu_s = sum(os.times()[2:4]) - sum(before[2:4])
    print(f"{title}: {time.monotonic() - began:.1f} s, and {cpu_s:.1f} s of CPU")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--dives", type=int, nargs="*", default=[30, 300])
    parser.add_argument("--marks", type=int, default=2000)
    parser.add_argument("--season", type=int, default=20_000)
    arguments = parser.parse_args()
    scratch = arguments.scratch
    scratch.mkdir(parents=True, exist_ok=True)
    for old in scratch.glob("*.sqlite"):
        old.unlink()
    os.environ["DIVESCORE_CACHE"] = str(scratch / "cache")
    expect.set_options(timeout=600_000)
    with Judge.load() as judge:
        for count in arguments.dives:
            folder = copy_practice(judge, scratch / f"practice-{count}", count)
            mark_by_keyboard(folder, count, scratch / f"{count}.sqlite")
        if marks := arguments.marks:
            venue, folder = scratch / "marks.sqlite", copy_practice(judge, scratch / "scored", 100)
            fill_venue(judge, venue, marks, marks)
            timed(f"calibrate, {marks} marks", "calibrate", "--venue", venue)
            timed("score 100 cached dives", "score", folder)
            timed("score them with those marks", "score", folder, "--venue", venue)
        if season := arguments.season:
            fill_venue(judge, venue := scratch / "season.sqlite", season, 0)
            began = time.process_time()
            count = len(open_venue(venue).dives())
            print(
                f"reading {count} dives: {time.process_time() - began:.2f} s of CPU,"
                f" from {venue.stat().st_size / 1e6:.0f} MB"
            )


if __name__ == "__main__":
    main()
