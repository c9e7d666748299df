import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from divescore import DivescoreError, Judge
from divescore.venue import open_venue
from divescore.venue.identity import HEAD_BYTES, video_id

KILLED_IN_A_WRITE = """
import os, sys
from divescore.venue import open_venue
with open_venue(sys.argv[1]).writing() as tables:
    tables.db.execute("PRAGMA cache_size = 1")
    tables.db.execute("UPDATE dives SET comment = hex(randomblob(99999))")
    os._exit(9)
"""


def test_a_writer_killed_half_way_leaves_the_venue_as_it_was(venue):
    before = venue.dives()
    assert subprocess.run([sys.executable, "-c", KILLED_IN_A_WRITE, venue.path]).returncode == 9
    assert venue.path.with_name(f"{venue.path.name}-journal").exists()
    assert open_venue(venue.path).dives() == before


def test_scoring_writes_nothing_in_the_venue_or_beside_it(venue, video):
    venue.path.chmod(0o444)
    before = venue.path.stat().st_mtime_ns, venue.path.parent.stat().st_mtime_ns
    assert Judge.load(venue=venue.path).score(video)[0].coach_score == 5.5
    assert (venue.path.stat().st_mtime_ns, venue.path.parent.stat().st_mtime_ns) == before


def test_a_season_is_read_without_the_heavy_libraries(venue):
    program = (
        "import sys; from divescore.venue import open_venue; open_venue(sys.argv[1]).dives();"
        "exit(bool({'torch', 'scipy', 'cv2', 'av'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", program, venue.path]).returncode == 0


@pytest.mark.parametrize("write", [False, True])
@pytest.mark.parametrize("kind", ["text", "another database", "cut short", "old and cut short"])
def test_what_is_no_venue_is_refused_and_left_alone(kind, write, released, tmp_path):
    path = tmp_path / "file"
    if kind == "text":
        path.write_text("file,score\n" * 20)
    elif kind == "another database":
        with closing(sqlite3.connect(path)) as db:
            db.execute("CREATE TABLE songs (name)")
    elif kind == "cut short":
        os.truncate(open_venue(path, write=True).path, 6000)
    else:
        path.write_bytes((released / "format-2.safetensors").read_bytes()[:-100])
    before = path.read_bytes()
    with pytest.raises(DivescoreError, match="is damaged, or is not a divescore venue"):
        open_venue(path, write)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    with open_venue(tmp_path / "v.sqlite", write=True).writing() as tables:
        tables.db.execute("PRAGMA user_version = 99")
    with pytest.raises(DivescoreError, match="made by a newer divescore"):
        open_venue(tmp_path / "v.sqlite")


def test_videos_that_start_alike_are_told_apart(tmp_path):
    for name in "ab":
        (tmp_path / name).write_bytes(bytes(HEAD_BYTES) + name.encode() * 100)
    assert video_id(tmp_path / "a") != video_id(tmp_path / "b")
