import shutil
from urllib.error import HTTPError
from urllib.parse import urlsplit

import av
import pytest

from divescore import Judge
from divescore.pages.review.landing import is_whole


def refusal(run, *arguments, **headers):
    with pytest.raises(HTTPError) as error:
        run.ask(*arguments, **headers)
    with error.value as answer:
        return answer.code


def test_only_the_printed_address_is_answered_and_only_with_good_marks(review, six_dives):
    run = review(six_dives)
    mark, root = f"dives/{run.read()[0]['id']}", f"http://{urlsplit(run.address).netloc}"
    for address in (f"{root}/", f"{root}/state", f"{root}/wrong/state", f"{root}/%C3%A9/"):
        assert refusal(run, address) == 403
    assert refusal(run, "state", Host="other.example") == 403
    assert refusal(run, mark, {"score": 7}, Origin="http://other.example") == 403
    for path in ("assets/server.py", "assets/..%2Fmedia.py", "practice.mp4", "dives/99/loop"):
        assert refusal(run, path) == 404
    wrong = [{"score": 11}, {"score": "nan"}, {"dive": "999Z"}, {"height_m": 2}, {"fitted": True}]
    wrong += [{"diver": 3}, {"comment": "x" * 3000}, {"dive": "612B", "height_m": 1}]
    assert {refusal(run, mark, sent) for sent in wrong} == {422}
    assert refusal(run, "videos/0", {"time": "9:00"}) == 422
    assert not any(dive.changed_ns for dive in run.stored())


def test_marks_survive_a_kill_and_score_exports_them(review, six_dives):
    run = review(six_dives, "--order", "Diver A, Diver B")
    dives = run.read()
    assert not any(dive["opinion"] for dive in dives)
    for dive in dives[:5]:
        run.ask(f"dives/{dive['id']}", {"score": 3.5})
    state = run.ask(f"dives/{dives[0]['id']}", {"comment": "=late", "diver": "diver  b"})
    assert [bool(dive["opinion"]) for dive in state["dives"]] == [True] * 5 + [False]
    run.process.kill()

    rows = Judge.load(venue=run.venue).score(six_dives)
    assert [row.coach_score for row in rows] == [3.5] * 5 + [None]
    assert [row.diver for row in rows] == ["Diver B", "Diver A"] * 3
    assert rows[0].coach_comment == "=late"
    assert rows[5].score < Judge.load().score(six_dives)[5].score - 1


def test_an_added_dive_is_scored_ever_after(review, six_dives, monkeypatch):
    run = review(six_dives)
    dives = run.read()
    run.ask(f"dives/{dives[1]['id']}", {"not_a_dive": True})
    again = run.ask("videos/0", {"time": "0:09"})
    assert (again["added"], len(again["dives"])) == (dives[1]["id"], 6)
    unseen = run.ask("videos/0", {"time": 0.2})["added"]
    run.ask(f"dives/{unseen}", {"score": 4})
    run.ask("finish", {})
    assert run.process.wait(60) == 0

    first, *others = Judge.load(venue=run.venue).score(six_dives)
    assert (first.entry_s, first.coach_score, first.status, len(others)) == (0.2, 4, "unjudged", 6)


def remuxed(video, target, **options):
    with av.open(video) as source, av.open(target, "w", options=options) as copy:
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in filter(lambda packet: packet.size, source.demux(video=0)):
            packet.stream = stream
            copy.mux(packet)
    return target.read_bytes()


@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", {}), ("a.mp4", {"movflags": "faststart"}), ("a.mkv", {})]
)
def test_a_video_that_is_still_being_copied_is_not_whole(name, options, examples, tmp_path):
    content = remuxed(examples / "simulated-1.mp4", tmp_path / name, **options)
    assert is_whole(tmp_path / name)
    (tmp_path / name).write_bytes(content[: len(content) * 3 // 4])
    assert not is_whole(tmp_path / name)


def test_a_watched_video_keeps_its_marks_if_it_grows_or_is_renamed(review, examples, tmp_path):
    content = remuxed(examples / "simulated-1.mp4", tmp_path / "whole.ts")
    (folder := tmp_path / "camera").mkdir()
    run = review(folder, "--watch")
    (folder / "a.ts").write_bytes(content)
    (dive,) = run.read()
    run.ask(f"dives/{dive['id']}", {"score": 6})
    with (folder / "a.ts").open("ab") as growing:
        growing.write((b"\x47\x1f\xff\x10" + bytes(184)) * 10)  # packets of padding
    run.until(lambda state: [each["video"] for each in state["dives"]] == [1])
    shutil.move(folder / "a.ts", folder / "b.ts")
    run.until(lambda state: [each["video"] for each in state["dives"]] == [2])
    assert [(each.video.name, each.said.score) for each in run.stored()] == [("b.ts", 6)]


def test_a_port_in_use_is_said_plainly(review, divescore, tmp_path):
    port = urlsplit(review(tmp_path, "--watch").address).port
    result = divescore("review", tmp_path, "--watch", "--venue", tmp_path / "v", "--port", port)
    assert (result.returncode, f"cannot use port {port}" in result.stderr) == (2, True)
