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
from timing import busy_s, run, score

from divescore.video import list_videos

DECODE = """
import sys, av
with av.open(sys.argv[1]) as container:
    container.streams.video[0].codec_context.thread_type = "AUTO"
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
CODECS = {
    "H.264": ("-c:v", "libx264", "-preset", "veryfast"),
    "HEVC": ("-c:v", "libx265", "-preset", "ultrafast", "-x265-params", "log-level=error"),
}
LOOP_S = 30  # holds one dive
MINUTES = (1, 10)


def ffmpeg(target, *arguments):
    if not target.exists():
        draft = target.with_stem("draft")
        subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments), draft], check=True)
        draft.rename(target)
    return target


def as_phone(source, target, phone, codec="H.264", cut=()):
    """Enlarged, with grain, at a phone's bit rate: bits are what decoding costs."""
    size, rate = PHONES[phone]
    filters = ("-vf", f"scale={size},noise=alls=4:allf=t", "-b:v", rate, "-g", 30, "-bf", 3)
    return ffmpeg(target, *cut, "-i", source, *filters, *CODECS[codec])


def repeated(loop, times):
    target = loop.with_stem(f"{loop.stem}-x{times}")
    return ffmpeg(target, "-stream_loop", times - 1, "-i", loop, "-c", "copy")


def practice(data, scratch):
    return recording(practise, data, scratch, LOOP_S / 60)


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
    for codec in CODECS:
        loop = as_phone(practice(data, scratch)[0], scratch / f"{codec}.mp4", "1080p", codec)
        for minutes in MINUTES:
            video = repeated(loop, minutes * 60 // LOOP_S)
            start_s = busy_s()
            decode_s = run("-c", DECODE, video)[0]
            between_s = busy_s()
            seconds, megabytes, rows = score(video)
            remark = f"{seconds / minutes:.1f} s a minute, {seconds / decode_s:.2f} times decoding"
            remark += f" ({(busy_s() - between_s) / (between_s - start_s):.2f} in CPU time)"
            show(f"{minutes} min of 1080p30 {codec}, {len(rows)} rows", seconds, megabytes, remark)


def again(data, scratch):
    video = repeated(practice(data, scratch)[0], 3600 // LOOP_S)
    with TemporaryDirectory() as cache:
        first, second = (score(video, cache=cache) for _ in range(2))
    show("a simulated hour", *first[:2], f"{len(first[2])} rows")
    show("  again, from the cache", *second[:2], f"the same rows: {first[2] == second[2]}")


def phones(data, scratch):
    source, (entry_s,) = practice(data, scratch)
    for phone in PHONES:
        (scratch / phone).mkdir(exist_ok=True)
        clip = as_phone(source, scratch / f"{phone}.mp4", phone, cut=("-ss", entry_s - 4, "-t", 6))
        for index in range(4):  # titles tell the copies apart, or the cache would not
            target = scratch / phone / f"{index}.mp4"
            ffmpeg(target, "-i", clip, "-c", "copy", "-metadata", f"title={index}")
        seconds, megabytes, rows = score(scratch / phone)
        show(f"{len(rows)} {phone} clips of 6 s", seconds, megabytes)


def commands(data, scratch):
    with (data / "london/labels.csv").open(encoding="utf-8") as labels:
        marks = list(csv.DictReader(labels))[-30:]
    clips, sheet, venue = scratch / "thirty", scratch / "thirty.csv", scratch / "venue.sqlite"
    clips.mkdir(exist_ok=True)
    venue.unlink(missing_ok=True)
    shutil.rmtree(cuts := scratch / "cuts", ignore_errors=True)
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
        ("clips", "clips", "-o", cuts),
    ):
        show(f"30 clips, {title}", *run("-m", "divescore", *arguments, clips)[:2])
    show("30 dives, progress", *run("-m", "divescore", "progress", "--venue", venue)[:2])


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
