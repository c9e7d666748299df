"""Worker processes, which are started when needed and kept for the next run."""

import os
import subprocess
import sys
import threading
import weakref
from contextlib import suppress

from divescore.analyse.channel import Channel
from divescore.analyse.cores import usable_cores

_WORKER_SETTINGS = {
    "OPENBLAS_NUM_THREADS": "1",
    # Without these, glibc returns each freed frame to the system and faults it in again.
    "MALLOC_MMAP_THRESHOLD_": str(1 << 22),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 26),
}


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    with suppress(OSError), process:  # closes its pipes, and waits
        pass


class Worker:
    """Not multiprocessing's: that would run a user's script again in each worker."""

    def __init__(self) -> None:
        settings = _WORKER_SETTINGS | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", "from divescore.analyse.worker import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | settings,
            # The parent decides what Ctrl-C stops. Each system ignores the other's setting.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self.process.stdout and self.process.stdin
        self.channel = Channel(self.process.stdout, self.process.stdin)
        self.end = weakref.finalize(self, _end, self.process)


class WorkerPool:
    """Any thread may use it."""

    def __init__(self, cores: int | None = None) -> None:
        self.cores = cores or usable_cores()
        self.idle: list[Worker] = []
        self._lock = threading.Lock()

    def take(self) -> Worker:
        with self._lock:
            while self.idle:
                if (worker := self.idle.pop()).process.poll() is None:
                    return worker
                worker.end()
        return Worker()

    def give_back(self, worker: Worker) -> None:
        with self._lock:
            self.idle.append(worker)
            if len(self.idle) > self.cores:  # several runs at once have each had their own
                self.idle.pop(0).end()

    def close(self) -> None:
        with self._lock:
            while self.idle:
                self.idle.pop().end()
