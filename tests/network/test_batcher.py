import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from divescore.network.batcher import Batcher


def test_waiting_calls_share_a_batch_and_each_gets_its_own_answers():
    sizes = []

    def double(values):
        sizes.append(len(values))
        time.sleep(0.05)
        return 2 * values

    asked = [np.full(1 + index, index) for index in range(6)]
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(Batcher(double), asked))
    assert [answer.tolist() for answer in answers] == [(2 * each).tolist() for each in asked]
    assert len(sizes) < 6


def test_every_batch_runs_in_one_thread_whoever_asks():
    threads = set()

    def note(values):
        threads.add(threading.current_thread())
        return values

    for _ in range(3):
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(Batcher(note), np.zeros((4, 1))))
    assert len(threads) == 1


def test_an_answer_that_is_ready_does_not_wait_for_the_next_batch():
    running, asked, answered = (threading.Event() for _ in range(3))

    def first(values):
        running.set()
        asked.wait(10)
        return values

    with ThreadPoolExecutor(2) as pool:
        ready = pool.submit(Batcher(first), np.zeros(1))
        running.wait(10)
        later = pool.submit(Batcher(lambda _: [answered.wait(10)]), np.zeros(1))
        asked.set()
        ready.result()
        answered.set()
    assert later.result() == [True]


def test_a_failure_reaches_the_caller():
    with pytest.raises(np.linalg.LinAlgError):
        Batcher(np.linalg.inv)(np.zeros((1, 2, 2)))
