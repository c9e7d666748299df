"""Does learning to describe a dive improve its score? One shared layer, with and without each task.

python benchmarks/multitask.py DATA_FOLDER

The caption head's layer over the backbone's clip features feeds an award head, and the other heads
in turn. They train on folds 1-3 and are tested on folds 4-5. Totals use the true DD.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from london import london_marks
from scipy.stats import spearmanr
from torch import nn
from torch.nn.functional import cross_entropy, smooth_l1_loss

from divescore import Judge
from divescore.network.caption import CLIP_WIDTH, Captioner
from divescore.network.temporal import ATTRIBUTE_SIZES, attribute_classes
from divescore.scoring.award.features import CEILING
from divescore.scoring.comment.commentator import clip_features
from divescore.train.caption import BATCH, Script, caption_loss
from divescore.train.loop import fit

TASKS = (
    (),
    ("attributes",),
    ("captions",),
    ("keypoints",),
    ("attributes", "captions", "keypoints"),
)
SEEDS, STEPS, RATE = 3, 400, 2e-3
SIZES = list(ATTRIBUTE_SIZES.values())[:5]


def tensor(values):
    return torch.tensor(np.array(values), dtype=torch.float32)


def trained(dives, script, tasks, seed):
    """Gives a function from clip features to awards."""
    roots = tensor([np.sqrt(CEILING - dive.mark.score) for dive in dives])
    classes = torch.tensor([attribute_classes(d.mark.dive, d.mark.height_m)[:5] for d in dives])
    # The body branch's keypoints, as the leans of trunk, thigh and shin about contact.
    leans = np.array([dive.analysis.evidence.line_deg[:9] for dive in dives])
    leans = tensor(np.nan_to_num((leans - np.nanmean(leans, 0)) / np.nanstd(leans, 0)))
    torch.manual_seed(seed)
    speaker = Captioner(len(script.vocabulary))
    heads = nn.Linear(script.features.shape[1] * CLIP_WIDTH, 1 + leans.shape[1] + sum(SIZES))

    def losses(_, rng):
        chosen = rng.integers(len(dives), size=BATCH)
        clips = speaker.clip(script.features[chosen])
        root, lean, *logits = heads(clips.flatten(1)).split([1, leans.shape[1], *SIZES], 1)
        others = {
            "attributes": lambda: (
                sum(map(cross_entropy, logits, classes[chosen].T, strict=True)) / len(SIZES)
            ),
            # No facts are given, so that all that it says must come through the shared layer.
            "captions": lambda: caption_loss(
                speaker, clips, 0 * script.facts[chosen], script.words[chosen]
            ),
            "keypoints": lambda: smooth_l1_loss(lean, leans[chosen]),
        }
        award = smooth_l1_loss(root[:, 0], (roots[chosen] - roots.mean()) / roots.std())
        return {"award": award} | {task: others[task]() for task in tasks}

    with tempfile.TemporaryDirectory() as work:
        options = {"checkpoint": Path(work) / "heads", "report": lambda *_: None}
        fit(nn.ModuleList([speaker, heads]), losses, steps=STEPS, rate=RATE, seed=seed, **options)

    @torch.inference_mode()
    def awards(features):
        root = heads(speaker.clip(features).flatten(1))[:, 0] * roots.std() + roots.mean()
        return (CEILING - root**2).numpy()

    return awards


def compare(dives):
    training = [dive for dive in dives if dive.mark.extra["fold"] in "123"]
    tested = [dive for dive in dives if dive.mark.extra["fold"] in "45"]
    script = Script.of([(dive.mark, dive.assessment) for dive in training])
    features = tensor([clip_features(dive.assessment) for dive in tested])
    given, dd = np.array([(dive.mark.score, dive.mark.dd) for dive in tested]).T
    print(f"{len(training)} dives to train, {len(tested)} to test")
    for tasks in TASKS:
        said = [trained(training, script, tasks, seed)(features) for seed in range(SEEDS)]
        rho = [spearmanr(awards * dd, given * dd)[0] for awards in said]
        error = [np.abs(awards - given).mean() for awards in said]
        print(
            f"{' + '.join(('award', *tasks)):44}"
            f" totals {np.mean(rho):.3f} ± {np.std(rho, ddof=1):.3f},"
            f" award error {np.mean(error):.3f} ± {np.std(error, ddof=1):.3f}",
            flush=True,
        )


if __name__ == "__main__":
    marks = london_marks(Path(sys.argv[1]))
    compare([dive for dive in Judge.load().examine(list(marks), marks=marks) if dive.assessment])
