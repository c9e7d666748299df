import numpy as np
import pytest
import torch

from divescore import DivescoreError, Judge
from divescore.network import Model
from divescore.network.batcher import Batcher
from divescore.network.device import Feeder
from divescore.network.model import Network


def test_running_out_of_memory_halves_the_batch_and_loses_nothing():
    def double(chunk, room):
        if len(chunk) > room:
            raise torch.OutOfMemoryError
        return 2 * chunk

    feed = Feeder(torch.device("cpu"))
    doubled = feed(lambda chunk: double(chunk, 5), np.arange(20))
    assert (torch.cat(doubled).tolist(), feed.chunk) == (list(range(0, 40, 2)), 4)
    with pytest.raises(DivescoreError, match="--device cpu"):
        feed(lambda chunk: double(chunk, 0), np.arange(20))


def test_batches_across_videos_give_the_same_rows(judge, examples):
    other = Judge(judge.weights, "cpu", jobs=4, cache=False)
    alone, network = other.analyser.network.model(), other.analyser.network.loaded
    network.model = Model(Batcher(alone.pose), Batcher(alone.describe), alone.temporal)
    assert other.score(examples) == judge.score(examples)


def test_half_precision_scores_alike(judge, examples):
    scores = []
    for precision in (torch.float32, torch.bfloat16):
        other = Judge(judge.weights, "cpu", cache=False)
        other.analyser.network.loaded = Network(judge.weights, torch.device("cpu"), precision)
        scores.append(other.score(examples / "simulated-1.mp4")[0].score)
    assert scores[1] == pytest.approx(scores[0], abs=0.11)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_gives_the_cpus_rows(judge, examples):
    for cpu, cuda in zip(
        judge.score(examples), Judge.load(device="cuda").score(examples), strict=True
    ):
        assert (cuda.dive, cuda.score) == (cpu.dive, pytest.approx(cpu.score, abs=0.11))
