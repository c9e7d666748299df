import time

import av
import numpy as np
import pytest

from divescore.video.tags import recorded_at

CREATED = {"creation_time": "2027-01-13T23:30:10Z"}
ANDROID = CREATED | {"com.android.version": "14"}


@pytest.fixture(autouse=True)
def two_hours_east(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("the time zone cannot be set")
    monkeypatch.setenv("TZ", "EET-2")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        (CREATED, "2027-01-14 01:30:10"),
        (
            CREATED | {"com.apple.quicktime.creationdate": "2027-01-12T18:00:00-0500"},
            "2027-01-12 18:00:00",
        ),
        (ANDROID, "2027-01-14 01:30:06"),
        (ANDROID | {"com.samsung.android.utc_offset": "-0800"}, "2027-01-13 15:30:06"),
        (ANDROID | {"com.samsung.android.utc_offset": "?"}, "2027-01-14 01:30:06"),
        (CREATED | {"date": "2027"}, "2027-01-14 01:30:10"),
        ({"creation_time": "1970-01-01T00:00:01Z"}, "None"),
        ({"creation_time": "2000-01-01T00:07:00Z"}, "None"),
        ({}, "None"),
    ],
)
def test_the_first_frame_is_dated_in_the_time_of_the_filming(tmp_path, tags, expected):
    path = tmp_path / "a.mp4"
    with av.open(path, "w", options={"movflags": "use_metadata_tags"}) as container:
        container.metadata.update(tags)
        stream = container.add_stream("libx264", 1, width=16, height=16)
        for _ in range(4):
            frame = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    assert str(recorded_at(path)) == expected


def test_a_file_that_cannot_be_read_has_no_date(tmp_path):
    (tmp_path / "text.mp4").write_text("not a video")
    assert not any(recorded_at(tmp_path / name) for name in ("text.mp4", "gone.mp4", "."))
