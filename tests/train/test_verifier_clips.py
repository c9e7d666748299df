import numpy as np

from divescore.train.verifier_clips import altered_copies
from divescore.video import Video
from divescore.video.writer import write_video


def test_a_negative_is_copied_mirrored_and_at_another_speed(tmp_path):
    bright_on_the_left = np.tile(np.linspace(255, 0, 160, dtype=np.uint8)[:, None], (120, 1, 3))
    write_video(tmp_path / "swim.mp4", [bright_on_the_left] * 60)
    lengths_s = []
    for copy in altered_copies([tmp_path / "swim.mp4"], 0, tmp_path / "copies", lambda *_: None):
        with Video(copy) as video:
            *_, last = video.frames()
            lengths_s.append(round(video.duration_s))
        assert last.pixels[:, :20].mean() < last.pixels[:, -20:].mean() - 50
    assert lengths_s[0] == 2
    assert lengths_s[1] in (1, 4, 8)
