import numpy as np

from divescore.anatomy import Phase, Point, Visibility
from divescore.train.real_crops import label_crops, roughen
from divescore.train.simulate.crowd import draw_crowd


def test_a_roughened_crop_keeps_its_labels_on_the_diver(judge, examples):
    pose, rng = judge.analyser.network.model().pose, np.random.default_rng(0)
    labelled = label_crops(examples / "simulated-1.mp4", pose, [])
    scenes = [draw_crowd(rng) // 4 + 96]
    rough = [roughen(each, scenes, rng) for each in labelled if each.truth.phase[0] == Phase.FLIGHT]
    assert len(rough) > 10
    seen = pose(np.stack([each.crop for each in rough]))
    points = np.concatenate([each.truth.points_px for each in rough])
    known = np.array([each.visibility == Visibility.SEEN for each in rough])
    assert np.median(np.linalg.norm(seen.points - points, axis=2)[known]) < 3
    spines = points[:, Point.SHOULDERS] - points[:, Point.HIPS]
    torsos = np.concatenate([each.truth.torso for each in rough])
    assert np.nanmedian(np.cos(np.arctan2(spines[:, 0], -spines[:, 1]) - torsos)) > 0.9
