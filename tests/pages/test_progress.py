import csv
import json
import shutil
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner

from divescore import rules
from divescore.cli import main
from divescore.rows import Row
from divescore.sheet.grid import read_tabs
from divescore.venue import Said, open_venue

LIST = ("103B", "201B", "301B", "401B", "403C", "203C", "101A", "103C")
ODD_NAME = "=Diver <b>10</b>"


@pytest.fixture(scope="module")
def venue(tmp_path_factory):
    """Diver A's 103B improves over six days, and the 201B wanders. No video exists."""
    path = tmp_path_factory.mktemp("venue") / "pool.sqlite"
    with open_venue(path, write=True).writing() as tables:

        def add(video, diver, dive, score, angle_deg=0, **said):
            dd = dive and rules.dd(rules.parse_dive(dive), 1) or None
            rotation = "short" if angle_deg < -10 else "vertical"
            row = Row("", dive=dive, height_m=1, dd=dd, score=score, rise_m=1.1, rotation=rotation)
            row = Row(**vars(row) | {"entry_angle_deg": angle_deg})
            dive_id = tables.add_dive(video, 0)
            tables.say(dive_id, Said(said.pop("award", None), diver=diver, **said))
            tables.put_row(tables.dive(dive_id), row, {"rotation": -angle_deg / 10, "splash": 0.3})

        for day in range(6):
            video, began = f"day{day}", datetime(2027, 1, 4, 17) + timedelta(days=7 * day)
            tables.put_video(video, Path("Diver B and Diver A.mp4"), began)
            for rep, diver in enumerate(("Diver A", "diver  a", "Ｄiver A")):
                add(video, diver, "103B", 4 + day / 2 + rep / 5, 5 * day - 30 + rep)
                add(video, diver, "201B", (5, 6.2, 4.6, 5.9, 5.1, 6)[day] + rep / 5)
        for dive in LIST[2:]:
            add("day0", "Diver A", dive, 5)
        add("day0", "Diver B", "103B", 8, award=6.5, comment="Watch Diver A")
        add("day0", "Diver B", "103B", 6, -20)
        add("day0", "Diver B", "103B", 7, failed=True)
        add("day0", "Diver B", "103B", 9, not_a_dive=True)
        add("day0", "Diver B", "103B", 5, day="5 Jan 2027")
        for score in (3, 7):
            add("day0", "", "103B", score)
        tables.put_video("undated", Path("a.mp4"), None)
        add("undated", ODD_NAME, "103B", 5)
    return path


@pytest.fixture
def progress(venue):
    def run(*arguments):
        settings = {"DIVESCORE_VENUE": str(venue)}
        result = CliRunner().invoke(main, ["progress", *map(str, arguments)], env=settings)
        result.rows = list(csv.reader(result.stdout.splitlines()))
        return result

    return run


def test_a_row_sums_up_a_day_with_the_coachs_awards_in_place_of_the_models(progress):
    assert progress("--diver", "DIVER b").stdout.splitlines() == [
        "day,diver,dive,height_m,reps,marked,median,best,best_total,rise_m,short,over",
        "2027-01-04,Diver B,103B,1,3,2,6.0,6.5,33.15,1.10,1,0",
        "2027-01-05,Diver B,103B,1,1,0,5.0,5.0,25.50,1.10,0,0",
    ]


def test_spellings_are_one_diver_the_unnamed_are_not_merged_and_the_undated_come_last(progress):
    rows = [(day, diver, reps) for day, diver, _, _, reps, *_ in progress("--dive", "103b").rows]
    assert rows[1:5] == [
        ("2027-01-04", name, reps)
        for name, reps in (("Diver A", "3"), ("Diver B", "3"), ("", "1"), ("", "1"))
    ]
    assert rows[-1] == ("", f"'{ODD_NAME}", "1")


def test_every_format_gives_the_same_rows_and_replaces_its_own_file(progress, venue, tmp_path):
    before, count = venue.read_bytes(), len(progress().rows)
    for name, format in (("a.jsonl", "jsonl"), ("a.txt", "table"), ("a.xlsx", "csv")) * 2:
        assert progress("-o", tmp_path / name, "--format", format).exit_code == 0
    *_, last = lines = list(map(json.loads, (tmp_path / "a.jsonl").read_text("utf-8").splitlines()))
    assert (len(lines) + 1, last["day"], last["median"]) == (count, None, 5)
    table = (tmp_path / "a.txt").read_text("utf-8").splitlines()
    assert (len(table), len(set(map(len, table)))) == (count, 1)
    assert len(read_tabs(tmp_path / "a.xlsx")["divescore"]) == count
    assert not list(tmp_path.glob("*backup*")) and venue.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--diver", "Diver C"), "Diver A, Diver B"),
        (("--diver", "Diver B", "--dive", "105B"), "the numbers are 103B"),
        (("--venue", "./typo.sqlite"), "there is no venue"),
        (("-o", "pool.sqlite"), "would be lost"),
    ],
)
def test_a_mistake_gets_one_line(progress, venue, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    shutil.copy(venue, tmp_path)
    result = progress(*arguments)
    (line,) = result.stderr.splitlines()
    assert (result.exit_code, message in line) == (2, True)


def test_a_divers_page_is_one_file_that_holds_nobody_else(progress, tmp_path):
    for diver, others in (("Diver A", ("Diver B", "10<")), ("Diver B", ("Diver A", "201B"))):
        progress("--diver", diver, "--report", tmp_path)
        (page,) = tmp_path.iterdir()
        assert not any(word in page.read_text("utf-8") for word in others)


@pytest.mark.parametrize("screen", ["laptop", "phone"])
def test_the_page_shows_trends_faults_and_the_best_list(progress, visit, tmp_path, screen):
    progress("--diver", "Diver A", "--report", tmp_path)
    page = visit(tmp_path, screen)
    assert len(page.asked) == 1
    improving, wandering, once = (
        page.locator("article", has_text=dive) for dive in ("103B", "201B", "301B")
    )
    assert improving.locator(".verdict").all_inner_texts() == [
        "Up 2.5",
        "No clear change",
        "25° nearer vertical",
        "Shrinking, by 2.5",
    ]
    assert "entry" in improving.locator(".fault b").inner_text()
    assert set(wandering.locator(".verdict").all_inner_texts()) == {"No clear change"}
    assert set(once.locator(".verdict").all_inner_texts()) == {"Too few days to tell"}

    line = improving.locator("polyline").first
    points = line.evaluate("line => [...line.points].map(point => [point.x, -point.y])")
    assert len(points) == 6 and points == sorted(points) == sorted(points, key=lambda p: p[1])
    caption, chart = (improving.locator(part).first.bounding_box() for part in (".caption", "svg"))
    assert chart["width"] > 280 and 0 < chart["y"] - caption["y"] < 50

    _, *listed = (row.split("\t") for row in page.locator(".list tr").all_inner_texts())
    assert {row[0] for row in listed} == set(LIST) - {"101A", "103C"}
    assert ["103B", "18", "5.45", "1.7", "27.80"] in listed
    total = float(page.locator(".list h3 b").inner_text())
    assert total == pytest.approx(sum(float(row[4]) for row in listed))


@pytest.mark.parametrize("screen", ["laptop", "phone"])
def test_the_teams_page_opens_diver_by_diver_and_names_stay_text(progress, visit, tmp_path, screen):
    progress("--report", tmp_path)
    page = visit(tmp_path, screen)
    names = page.locator(".diver > summary bdi")
    assert names.all_inner_texts() == [ODD_NAME, "Diver A", "Diver B", "Diver not named"]
    for at in range(4):
        names.nth(at).click()
    page.locator("article", has_text="18 repetitions").first.get_by_text("Day by day").click()
    assert page.get_by_text("2027-02-08").first.is_visible()
    assert page.locator(".loose tr").count() == 3
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
