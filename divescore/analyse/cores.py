"""How many cores this process may keep busy."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

OWN_GROUPS, GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# For each version of Linux's control groups: its folder, and the files of a quota and its period.
QUOTA_FILES = {"": ("cpu.max",), "cpu": ("cpu.cfs_quota_us", "cpu.cfs_period_us")}


def usable_cores() -> int:
    """A container sees all of its host's cores, however small its share of their time."""
    return min([os.process_cpu_count() or 1, *_quotas()])


def _quotas() -> Iterator[int]:
    """In cores, of this process's control group and of each one above it."""
    try:
        lines = OWN_GROUPS.read_text("utf-8", "replace").splitlines()
    except OSError:
        return
    for _, controllers, group in (line.split(":", 2) for line in lines):
        own = PurePosixPath(group.lstrip("/"))
        for controller in QUOTA_FILES.keys() & controllers.split(","):
            for folder in (own, *own.parents):
                files = (GROUPS / controller / folder / name for name in QUOTA_FILES[controller])
                with suppress(OSError, ValueError):  # with no limit, the quota is "max" or -1
                    quota, period = map(int, " ".join(map(Path.read_text, files)).split())
                    if quota > 0:
                        yield math.ceil(quota / period)
