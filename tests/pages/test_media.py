import io
from dataclasses import replace

import av
import numpy as np
import pytest

from divescore.analyse.analysis import Analysis
from divescore.pages.framing import action_box, from_scene, placed
from divescore.pages.media import make_loop
from divescore.video import UnreadableVideo

BARE = Analysis(3.0, 4.2, np.zeros(2), 50, 1)


def pictures(loop):
    with av.open(io.BytesIO(loop.mp4)) as container:
        assert container.streams.video[0].codec_context.name == "h264"
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def counts(loop):
    return [int((each[48, 8::16, 0] > 128) @ 2 ** np.arange(10)) for each in pictures(loop)]


@pytest.mark.parametrize(
    ("name", "fps", "loop_fps"), [("a.mp4", 25, 25), ("a.mkv", 60, 60), ("a.mov", 240, 120)]
)
def test_a_loop_has_the_videos_own_frames_and_knows_where_the_dive_is(
    counting_video, tmp_path, name, fps, loop_fps
):
    dive = replace(BARE, takeoff_s=2.6, entry_s=2.8)
    loop = make_loop(counting_video(tmp_path / name, fps, 4.2), dive)
    shown, stride = counts(loop), fps // loop_fps
    assert loop.fps == loop_fps and len(shown) == round(loop.duration_s * loop.fps)
    assert set(np.diff(shown)) == {stride}
    assert loop.takeoff_s > 2.4 and loop.duration_s - loop.entry_s > 1.2
    for within_s, video_s in ((loop.takeoff_s, 2.6), (loop.entry_s, 2.8)):
        assert abs(shown[round(within_s * loop.fps)] - video_s * fps) <= stride / 2


def test_frames_that_the_camera_dropped_do_not_shift_the_entry(counting_video, tmp_path):
    video = counting_video(tmp_path / "a.mp4", 30, 5, without={17, 18, *range(60, 80)})
    loop = make_loop(video, BARE)
    assert (loop.fps, counts(loop)[round(loop.entry_s * 30)]) == (30, 126)


def test_a_dive_that_ends_in_the_air_has_a_loop_with_no_entry(counting_video, tmp_path):
    loop = make_loop(counting_video(tmp_path / "a.mp4", 30, 3.5), replace(BARE, entry_s=None))
    assert loop.entry_s is None and counts(loop)[-1] == 104


def test_a_video_that_has_gone_or_been_cut_says_so(counting_video, tmp_path):
    for video in (tmp_path / "gone.mp4", counting_video(tmp_path / "cut.mp4", 30, 0.3)):
        with pytest.raises(UnreadableVideo):
            make_loop(video, BARE)


def test_a_low_rate_before_the_dive_does_not_thin_the_flight(dive, counting_video, tmp_path):
    video = counting_video(tmp_path / "a.mp4", 30, 6, without={n for n in range(60) if n % 5})
    assert make_loop(video, replace(BARE, geometry=dive.analysis.geometry)).fps == 30


def test_a_section_in_slow_motion_plays_at_real_speed(dive, counting_video, tmp_path):
    found, geometry = dive.analysis, dive.analysis.geometry
    change_s = (found.takeoff_s + found.entry_s) / 2

    def slowed(time_s):
        return time_s + 2 * np.maximum(time_s - change_s, 0)

    geometry = replace(
        geometry,
        track=replace(geometry.track, times_s=slowed(geometry.track.times_s)),
        splash=replace(geometry.splash, times_s=slowed(geometry.splash.times_s)),
        frame_times_s=slowed(geometry.frame_times_s),
    )
    analysis = replace(found, entry_s=slowed(found.entry_s), geometry=geometry)
    loop = make_loop(counting_video(tmp_path / "a.mp4", 30, 12), analysis)
    assert loop.fps == 90
    assert loop.takeoff_s == pytest.approx(min(found.takeoff_s, 2.5), abs=0.04)
    assert loop.entry_s - loop.takeoff_s == pytest.approx(found.entry_s - found.takeoff_s, abs=0.02)
    assert loop.duration_s - loop.entry_s == pytest.approx(1.3, abs=0.02)


def test_the_crop_holds_the_whole_body_all_through_the_flight(dive):
    geometry, box = dive.analysis.geometry, action_box(dive.analysis)
    for step in range(round(geometry.takeoff), round(geometry.entry)):
        matrix = from_scene(geometry, geometry.track.times_s[step])
        body = placed(matrix, geometry.track.poses.points[step, :6])
        assert (box[:2] < body).all() and (body < box[2:]).all()
    loop = make_loop(dive.video, dive.analysis)
    assert pictures(loop)[0].shape[:2] == (loop.height, loop.width)
    assert loop.width * loop.height < 0.7 * 640 * 360
