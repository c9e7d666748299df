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


def test_a_failure_reaches_the_caller():
    with pytest.raises(np.linalg.LinAlgError):
        Batcher(np.linalg.inv)(np.zeros((1, 2, 2)))
