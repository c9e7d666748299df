import numpy as np
import pytest

from divescore import DivescoreError
from divescore.train import body
from divescore.train.simulate.crowd import draw_crowd
from divescore.train.simulate.flight import random_performance
from divescore.train.spread import spread


def test_batches_are_the_same_on_any_number_of_cores():
    steps = [0, 1, body.REUSE_STEPS, body.REUSE_STEPS + 1]  # the last two reuse crops
    rng = np.random.default_rng(0)
    performances, scenes = [random_performance(rng) for _ in range(3)], [draw_crowd(rng)]

    def crops(workers):
        batches = spread(body._Batches(performances, scenes, (), (0,)), steps, workers)
        return np.array([[sample.crop for sample in batch] for batch in batches])

    alone = crops(1)
    assert alone.shape[:2] == (4, body.BATCH)
    assert np.array_equal(alone, crops(2))


def refuse(item):
    raise DivescoreError(f"cannot write {item}")


def test_a_workers_refusal_keeps_its_one_line():
    with pytest.raises(DivescoreError, match="^cannot write 7$"):
        list(spread(refuse, [7]))
