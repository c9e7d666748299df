import warnings
from dataclasses import replace

import numpy as np
import pytest
import torch

from divescore import DivescoreError, Judge
from divescore.network.batcher import Batcher
from divescore.network.device import CHUNK_CROPS, Feeder, choose_device
from divescore.network.model import Network


def test_running_out_of_memory_halves_the_batch_and_loses_nothing():
    def double(chunk, room):
        if len(chunk) > room:
            raise torch.OutOfMemoryError
        return 2 * chunk

    feed = Feeder(torch.device("cpu"))
    doubled = feed(lambda chunk: double(chunk, 5), np.arange(20))
    assert (torch.cat(doubled).tolist(), feed.chunk) == (list(range(0, 40, 2)), 3)
    with pytest.raises(DivescoreError, match="--device cpu"):
        feed(lambda chunk: double(chunk, 0), np.arange(20))


def test_batches_across_videos_give_the_same_rows(judge, examples):
    other = Judge(judge.weights, "cpu", jobs=4, cache=False)
    alone, network = other.analyser.network.model(), other.analyser.network.loaded
    network.model = replace(alone, pose=Batcher(alone.pose), describe=Batcher(alone.describe))
    network._feed.pads, network._feed.chunk = True, CHUNK_CROPS["cuda"]
    assert other.score(examples) == judge.score(examples)


def test_a_gpu_is_given_only_a_few_sizes_of_batch():
    feed, sizes = Feeder(torch.device("cpu")), set()
    feed.pads, feed.chunk = True, CHUNK_CROPS["cuda"]
    for count in range(1, 600, 7):
        doubled = feed(lambda chunk: sizes.add(len(chunk)) or 2 * chunk, np.arange(count))
        assert torch.cat(doubled).tolist() == list(range(0, 2 * count, 2))
    assert sizes == {16, 32, 64, 128, 256}


def test_a_cpu_without_onednn_keeps_clear_of_nnpack(monkeypatch):
    """As on Apple Silicon."""

    def backend(count):
        crops, weight = torch.zeros(count, 8, 24, 24), torch.zeros(8, 8, 3, 3)
        choose = torch._C._select_conv_backend
        return choose(crops, weight, None, [1, 1], [1, 1], [1, 1], False, [0, 0], 1).name

    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)
    if backend(16) != "NnpackSpatial":
        pytest.skip("this torch has no NNPACK")
    assert backend(CHUNK_CROPS["cpu"]) != "NnpackSpatial"


OLD_DRIVER = "CUDA initialization: The NVIDIA driver on your system is too old. Please update it."
OLD_CARD = "\nGTX 960 with CUDA capability sm_52 is not compatible with this PyTorch.\nSee more."
NO_KERNEL = "CUDA error: no kernel image is available\nFor debugging consider passing"


@pytest.mark.parametrize(
    ("warning", "error", "cause"),
    [
        (OLD_DRIVER, None, "driver on your system is too old"),
        (OLD_CARD, RuntimeError(NO_KERNEL), "GTX 960 with CUDA capability sm_52 is not compatible"),
        (None, torch.OutOfMemoryError("CUDA out of memory. Tried to allocate"), "out of memory"),
    ],
)
def test_a_gpu_that_cannot_be_used_says_why(monkeypatch, caplog, warning, error, cause):
    def is_available():
        if warning:
            warnings.warn(warning, stacklevel=1)
        return error is not None

    def allocate(*_, **__):
        raise error

    monkeypatch.setattr(torch.cuda, "is_available", is_available)
    monkeypatch.setattr(torch, "empty", allocate)
    assert choose_device("auto").type == "cpu"
    (line,) = caplog.messages
    assert cause in line and "\n" not in line
    with pytest.raises(DivescoreError, match=cause):
        choose_device("cuda")


def test_having_no_gpu_is_not_remarked_on(monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: False)
    assert (choose_device("auto").type, caplog.messages) == ("cpu", [])
    with pytest.raises(DivescoreError, match="this build of torch"):
        choose_device("cuda")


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
