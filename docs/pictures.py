"""Takes the guides' pictures again, from simulated dives: python docs/pictures.py"""

import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import sync_playwright

from divescore.rules import parse_dive
from divescore.train.simulate.body import Build
from divescore.train.simulate.flight import perform
from divescore.train.simulate.paint import Look
from divescore.train.simulate.technique import Faults
from divescore.train.simulate.video import Turn, film_dive, set_up

DOCS = Path(__file__).resolve().parent
SHEET = """file,diver,day,score,comment
simulated-1,Diver B,2027-01-13,,
simulated-3,Diver A,2027-01-13,4.5,Wait for the board.
simulated-5,Diver A,2027-01-13,,
"""


def divescore(*arguments, cwd):
    subprocess.run([sys.executable, "-m", "divescore", *arguments], cwd=cwd, check=True)


def make_practice(folder):
    """Two of the examples, and a better repetition of one of them."""
    for number in (1, 3):
        shutil.copy(DOCS.parent / "examples" / f"simulated-{number}.mp4", folder)
    rng = np.random.default_rng(2)
    faults = Faults(entry_deg=2, low=0.15, loose=0.1)
    performance = perform(parse_dive("403B"), 1, faults, Build.random(rng), rng)
    shoot = replace(set_up(1, np.random.default_rng(3)), shake_px=5, bystanders=2)
    film_dive(folder / "simulated-5.mp4", shoot, Turn(performance, Look.random(rng, tone=2 / 3)))
    (folder / "marks.csv").write_text(SHEET)
    divescore("score", ".", "--sheet", "marks.csv", "--report", "report", cwd=folder)


def make_season(folder):
    sys.path.append(str(DOCS.parent / "benchmarks"))
    import season

    season.make_season(folder / "brown.sqlite", 6000)
    options = ("--diver", "Diver A", "--report", "season", "-o", "season.csv")
    divescore("progress", "--venue", "./brown.sqlite", *options, cwd=folder)


def photograph(folder, page):
    def save(name):
        page.wait_for_timeout(2000)
        page.screenshot(path=DOCS / f"{name}.jpg", quality=80)

    page.set_viewport_size({"width": 1160, "height": 1080})
    page.goto((folder / "report" / "index.html").as_uri())
    save("report")
    page.set_viewport_size({"width": 1160, "height": 600})
    page.locator("#dive-1 [data-compare]").click()
    page.keyboard.press("a")
    page.keyboard.press("e")
    save("compare")
    page.set_viewport_size({"width": 1160, "height": 785})
    page.goto((folder / "season" / "index.html").as_uri())
    save("season")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        make_practice(Path(scratch))
        make_season(Path(scratch))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        photograph(Path(scratch), browser.new_page(offline=True))
