import shutil


def test_each_diver_gets_their_clips_once(divescore, examples, tmp_path):
    for number in (1, 2):
        shutil.copy(examples / f"simulated-{number}.mp4", tmp_path)
    (tmp_path / "broken.mp4").write_text("not a video")
    (tmp_path / "photo.jpg").touch()
    (tmp_path / "log.csv").write_text(
        "file,day,diver,dive,height\n"
        "simulated-1,2027-01-13,Diver A,105B,3\nsimulated-2,,Diver B,203C,1\n"
    )
    command = ("clips", ".", "-o", "clips", "--sheet", "log.csv")
    first = divescore(*command, "--diver", "diver a", cwd=tmp_path)
    assert first.stdout == "clips/Diver A/2027-01-13_105B_3m_01.mp4\n"
    assert [path.name for path in (tmp_path / "clips").iterdir()] == ["Diver A"]
    assert (first.returncode, "Could not read broken.mp4" in first.stderr) == (1, True)
    assert "passed over 1 other file (.jpg)" in first.stderr

    (tmp_path / "simulated-1.mp4").rename(tmp_path / "renamed.mp4")
    (tmp_path / "broken.mp4").unlink()
    second = divescore(*command, cwd=tmp_path)
    assert "1 cut, 1 already there" in second.stderr
    assert second.stdout.splitlines()[1:] == ["clips/Diver B/undated_203C_1m_01.mp4"]
    assert len(list((tmp_path / "clips").rglob("*.*"))) == 2


def test_a_dive_and_its_own_clip_count_once(divescore, judge, examples, tmp_path):
    shutil.copy(examples / "simulated-2.mp4", tmp_path)
    assert divescore("clips", ".", "-o", "clips", cwd=tmp_path).returncode == 0
    both = divescore("score", ".", cwd=tmp_path)
    assert [row["file"] for row in both.rows] == ["simulated-2.mp4"]
    assert "passed over 1 of divescore's own clips" in both.stderr
    assert len(judge.score(tmp_path)) == 1
    assert [row.dive for row in judge.score(tmp_path / "clips")] == ["203C"]
