"""Times whole commands, each beside what it is to be compared with, in one run.

python benchmarks/speed.py DATA_FOLDER SCRATCH_FOLDER [PART ...]    (needs the ffmpeg command)
"""

import argparse
import csv
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from recordings import practise, recording
from timing import run, score

from divescore.video import list_videos

DECODE = """
import sys, av
with av.open(sys.argv[1]) as container:
    container.streams.video[0].thread_type = "AUTO"
    for frame in container.decode(video=0):
        pass
"""
API = """
import sys, time
from divescore import Judge
judge = Judge.load(cache=False)
judge.score(sys.argv[1])
start = time.perf_counter()
for clip in sys.argv[2:]:
    judge.score(clip)
print((time.perf_counter() - start) / len(sys.argv[2:]))
"""
PHONES = {"1080p": ("1920:1080", "12M"), "4K": ("3840:2160", "40M")}  # size and bit rate
LOOP_S, LOOPS = 60, 10


def ffmpeg(target, *arguments):
    if not target.exists():
        subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments), target], check=True)
    return target


def as_phone(source, target, phone, *cut):
    """Enlarged, with grain, at a phone's bit rate: bits are what decoding costs."""
    size, rate = PHONES[phone]
    filters = ("-vf", f"scale={size},noise=alls=4:allf=t", "-b:v", rate, "-preset", "veryfast")
    return ffmpeg(target, *cut, "-i", source, *filters)


def practice(data, scratch):
    return recording(practise, data, scratch, (LOOP_S + 15) / 60)


def show(title, seconds, megabytes, remark=""):
    print(f"{title:34}{seconds:7.1f} s {megabytes:6.0f} MB  {remark}", flush=True)


def folder(data, scratch):
    seconds, megabytes, rows = score(data / "london/videos")
    each_s = seconds / sum(bool(row["score"]) for row in rows)
    show(f"{len(rows)} London clips", seconds, megabytes, f"{each_s:.3f} s a dive")
    baselines = map(float, run(Path(__file__).with_name("baseline.py"))[2].split())
    for name, baseline_s in zip(("in fp32", "in our precision and layout"), baselines, strict=True):
        print(
            f"  C3D-AVG's encoder {name}: {baseline_s:.2f} s, {baseline_s / each_s:.1f} times ours"
        )


def cold(data, scratch):
    clips = list_videos([data / "london/videos"])[-11:]
    seconds, megabytes, _ = min(score(clips[0]) for _ in range(3))
    import_s = min(run("-c", "import torch")[0] for _ in range(3))
    show("one clip, cold", seconds, megabytes, f"{seconds / import_s:.1f} times importing torch")
    print(
        f"  one clip from Python, with the judge loaded: {float(run('-c', API, *clips)[2]):.2f} s"
    )


def long(data, scratch):
    loop = as_phone(practice(data, scratch)[0], scratch / "loop.mp4", "1080p", "-t", LOOP_S)
    video = ffmpeg(scratch / "long.mp4", "-stream_loop", LOOPS - 1, "-i", loop, "-c", "copy")
    decode_s = run("-c", DECODE, video)[0]
    for title, options in (("", ()), (", report", ("--report", scratch / "report"))):
        seconds, megabytes, rows = score(video, *options)
        remark = f"{len(rows)} rows, {seconds / decode_s:.2f} times decoding alone"
        show(f"{LOOPS * LOOP_S // 60} minutes of 1080p30{title}", seconds, megabytes, remark)


def again(data, scratch):
    video, _ = recording(practise, data, scratch, 60)
    with TemporaryDirectory() as cache:
        first, second = (score(video, cache=cache) for _ in range(2))
    show("a simulated hour", *first[:2], f"{len(first[2])} rows")
    show("  again, from the cache", *second[:2], f"the same rows: {first[2] == second[2]}")


def phones(data, scratch):
    source, entries_s = practice(data, scratch)
    for phone in PHONES:
        (scratch / phone).mkdir(exist_ok=True)
        for index, entry_s in enumerate(entries_s):
            as_phone(source, scratch / phone / f"{index}.mp4", phone, "-ss", entry_s - 4, "-t", 6)
        seconds, megabytes, rows = score(scratch / phone)
        show(f"{len(rows)} {phone} clips of 6 s", seconds, megabytes)


def commands(data, scratch):
    with (data / "london/labels.csv").open(encoding="utf-8") as labels:
        marks = list(csv.DictReader(labels))[-30:]
    clips, sheet, venue = scratch / "thirty", scratch / "thirty.csv", scratch / "venue.safetensors"
    clips.mkdir(exist_ok=True)
    venue.unlink(missing_ok=True)
    lines = (
        f"{Path(shutil.copy(data / 'london' / m['file'], clips)).name},{m['j1']}" for m in marks
    )
    sheet.write_text("\n".join(("file,score", *lines)))
    for title, *arguments in (
        ("score", "score"),
        ("score --report", "score", "--report", scratch / "report"),
        ("score --commentary", "score", "--commentary", "broadcast"),
        ("evaluate", "evaluate", "--sheet", sheet),
        ("calibrate", "calibrate", "--sheet", sheet, "--venue", venue),
    ):
        show(f"30 clips, {title}", *run("-m", "divescore", *arguments, clips)[:2])


def main():
    parts = {part.__name__: part for part in (folder, cold, long, again, phones, commands)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    arguments = parser.parse_args()
    arguments.scratch.mkdir(parents=True, exist_ok=True)
    for name in arguments.parts or parts:
        parts[name](arguments.data, arguments.scratch)


if __name__ == "__main__":
    main()
