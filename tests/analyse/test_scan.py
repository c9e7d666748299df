import math

import cv2
import numpy as np
import pytest

from divescore.analyse import scan
from divescore.analyse.pieces import WHOLE
from divescore.analyse.replay import replay
from divescore.train.simulate.video import film
from divescore.video import Video
from divescore.video.writer import write_video


def proposals(path, piece=WHOLE):
    with Video(path) as video:
        return list(scan.scan(video, piece, lambda _: None))


@pytest.fixture(scope="module")
def pictures(stage):
    shoot, turn = stage("103B", 3)
    return list(film(shoot, [turn], np.arange(0, turn.entry_s + 1.4, 1 / 30)))


def test_a_rough_search_ends_with_the_frames_of_a_full_one(pictures, tmp_path, monkeypatch):
    write_video(tmp_path / "a.mp4", pictures)
    (full,) = proposals(tmp_path / "a.mp4")
    monkeypatch.setattr(scan, "ROUGH_FROM_S", 0)
    monkeypatch.setattr(scan, "ROUGH_FROM_PIXELS", 0)
    monkeypatch.setattr(Video, "seekable", True)
    (rough,) = proposals(tmp_path / "a.mp4")
    assert rough.arc.end_s == pytest.approx(full.arc.end_s, abs=0.07)
    expected = {frame.time_s: frame.pixels for frame in full.frames}
    shared = [frame for frame in rough.frames if frame.time_s in expected]
    assert len(shared) >= len(expected) - 4
    assert all(np.array_equal(frame.pixels, expected[frame.time_s]) for frame in shared)


def test_a_short_clip_is_decoded_once(examples, monkeypatch):
    reads, read = [], Video._read
    monkeypatch.setattr(
        Video, "_read", lambda *all, **named: reads.append(1) or read(*all, **named)
    )
    assert (len(proposals(examples / "simulated-1.mp4")), len(reads)) == (1, 1)


def test_slow_motion_across_a_split_is_seen_whole(stage, tmp_path):
    shoot, turn = stage("103B", 3, size=(320, 180))
    write_video(tmp_path / "a.mp4", film(shoot, [turn], np.arange(0, turn.entry_s + 1.3, 1 / 120)))
    middle_s = 2 * (turn.takeoff_s + turn.entry_s)
    halves = (0, middle_s), (middle_s, math.inf)
    found = [each.arc for half in halves for each in proposals(tmp_path / "a.mp4", half)]
    assert found
    for arc in found:
        assert (arc.start_s / 4, arc.end_s / 4) == pytest.approx(
            (turn.takeoff_s, turn.entry_s), abs=0.25
        )


def test_a_distant_diver_is_analysed_and_replayed_from_a_larger_picture(judge, pictures, tmp_path):
    video = tmp_path / "far.mp4"
    margins = (160, 110, 240, 240, cv2.BORDER_REPLICATE)
    write_video(video, (cv2.copyMakeBorder(picture, *margins) for picture in pictures))
    ((found,),) = map(list, judge.analyser.analyse([video]))
    geometry = found.geometry
    assert geometry.frame_size.tolist() == [960, 540]
    assert found.px_per_m == pytest.approx(geometry.track.px_per_m * 640 / 960)
    frames = replay(video, geometry)
    assert [frame.time_s for frame in frames] == geometry.frame_times_s.tolist()
    filmed = pictures[round(frames[40].time_s * 30)].astype(float)
    assert np.abs(frames[40].pixels[160:-110, 240:-240] - filmed).mean() < 4
    assert judge.score(video)[0].dive == "103B"
