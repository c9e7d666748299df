import cv2
import numpy as np
import pytest
import torch
from torch import nn

from divescore import Judge
from divescore.network.model import Network
from divescore.network.weights import SHIPPED, read_stored
from divescore.sheet import read_sheet
from divescore.train import loop
from divescore.train.perception import Perception
from divescore.train.recipe import Recipe
from divescore.train.simulate.crowd import draw_crowd
from divescore.video import list_videos


@pytest.fixture
def sheet(tmp_path):
    path = tmp_path / "marks.csv"
    path.write_text(
        "file,diver,dive,height,score\nsimulated-1,A,105B,3,9\nsimulated-2,B,203C,1,2\n"
        "simulated-3,C,403B,1,3\nsimulated-4,D,5132D,3,8\n"
    )
    return path


def test_a_few_steps_of_the_whole_recipe_give_a_model_that_loads(
    divescore, examples, sheet, tmp_path
):
    cv2.imwrite(str(tmp_path / "pool.png"), draw_crowd(np.random.default_rng(0)))
    options = ("--scenes", ".", "--effort", 0.0003, "-o", "new.safetensors")
    assert divescore("train", examples, "--sheet", sheet, *options, cwd=tmp_path).returncode == 0
    facts = read_stored(tmp_path / "new.safetensors", "model").facts
    assert (facts["scored_dives"], facts["scenes"], facts["format"]) == (4, 1, 3)
    assert (
        Judge.load(tmp_path / "new.safetensors").analyser.model_id
        != read_stored(SHIPPED, "model").checksum()
    )


def test_the_award_head_learns_the_marks_that_it_is_given(examples, sheet, tmp_path):
    marks = read_sheet(sheet).by_video(list_videos([examples]))
    shipped = read_stored(SHIPPED, "model")
    stages = Perception(marks, [], tmp_path, lambda *_: None, effort=0.005, body_from=shipped)
    vars(stages)["from_filmed"] = Network(shipped, torch.device("cpu"))._temporal
    vars(stages)["with_filmed"] = stages.simulated
    scores = [row.score for row in Judge(Recipe(stages).weights()).score(examples)]
    assert min(scores[0], scores[3]) > 6.5
    assert max(scores[1], scores[2]) < 4.5


def test_other_scenes_take_up_no_checkpoint(tmp_path):
    def folder(seed):
        return Perception({}, [draw_crowd(np.random.default_rng(seed))], tmp_path, print).folder

    assert folder(0) == folder(0) != folder(1)


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_STEPS", 5)

    def train(name, stop_at=None):
        torch.manual_seed(0)
        model, steps = nn.Linear(3, 1), []

        def losses(_, rng):
            inputs = torch.tensor(rng.normal(size=(8, 3)), dtype=torch.float32)
            return {"error": (model(inputs)[:, 0] - inputs.sum(1)).square().mean()}

        def report(_, step, *__):
            steps.append(step)
            if step == stop_at:
                raise KeyboardInterrupt

        loop.fit(
            model, losses, steps=12, rate=0.1, seed=1, checkpoint=tmp_path / name, report=report
        )
        return model.weight, steps

    with pytest.raises(KeyboardInterrupt):
        train("stopped", stop_at=7)
    resumed, steps = train("stopped")
    assert steps[0] == 6
    assert torch.equal(resumed, train("whole")[0])
