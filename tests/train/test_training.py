import json
import warnings

import numpy as np
import pytest
from typer.testing import CliRunner

from cvkit import load
from cvkit.cli import app
from cvkit.nets.runtime import SHIPPED_WEIGHTS
from cvkit.train.evaluate import evaluate
from cvkit.vision import Detector, PoseEstimator
from tools import gather_tracking, render_people, render_stills


@pytest.fixture(scope="module")
def stills(tmp_path_factory):
    render_stills.main(folder := tmp_path_factory.mktemp("data") / "stills", matches=1)
    return folder


def cvkit(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.mark.parametrize(("model", "figure"), [("detector", "recall"), ("refiner", "mean IoU")])
def test_the_shipped_networks_beat_their_baselines(stills, model, figure):
    scores = evaluate(model, [stills], ["all"], None).loc[figure]
    assert scores.model > max(0.85, scores.baseline)


@pytest.mark.parametrize("model", ["detector", "refiner", "camera"])
@pytest.mark.torch
def test_a_fine_tuned_model_runs_the_main_job(stills, sample, tmp_path, model):
    train = ("train", model, stills, "-o", tmp_path / "mine", "--minutes", 0.005)
    assert cvkit(*train).exit_code == 0
    assert "exists" in cvkit(*train).output
    result = cvkit("run", sample, "--end", 1, "--no-video", "-o", tmp_path / "run", "--weights", tmp_path / "mine")
    assert "Tracked 100%" in result.output


@pytest.mark.torch
def test_a_held_out_match_is_never_trained_on(stills, tmp_path):
    held_out = f"rendered-{render_stills.FIRST_SEED}"
    assert "No usable still" in cvkit("train", "detector", stills, "-o", tmp_path, "--hold-out", held_out).output


@pytest.mark.parametrize(
    "labels", [None, "image,box", '[{"image": "a.jpg"}]', '[{"image": "a.jpg", "match": "a", "objects": [{}]}]']
)
def test_bad_labels_get_one_line(tmp_path, labels):
    if labels:
        (tmp_path / "labels.json").write_text(labels)
    (line,) = cvkit("evaluate", "detector", tmp_path, "--match", "all").output.splitlines()
    assert "labels.json" in line


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    render_people.main(folder := tmp_path_factory.mktemp("data") / "people", matches=1)
    labels = json.loads((folder / "labels.json").read_text())
    for label in labels[::2]:  # these get rendered digits
        del label["number"]
    (folder / "labels.json").write_text(json.dumps(labels))
    return folder


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    gather_tracking.simulated(1, 120).to_parquet((folder := tmp_path_factory.mktemp("data")) / "derby.parquet")
    return folder


@pytest.mark.parametrize(
    ("model", "data", "figure", "sign"),
    [
        ("pose", "people", "PCK at 0.2", 1),
        ("numbers", "people", "best guess right", 1),
        ("imputer", "tables", "mean error, m", -1),
    ],
)
@pytest.mark.torch
def test_a_fine_tuned_model_still_beats_its_baseline(request, tmp_path, model, data, figure, sign):
    folder = request.getfixturevalue(data)
    assert cvkit("train", model, folder, "-o", tmp_path, "--minutes", 0.001).exit_code == 0
    scores = evaluate(model, [folder], ["all"], tmp_path).loc[figure]
    assert sign * (scores.model - scores.baseline) > 0.1


@pytest.mark.torch
def test_an_rtmpose_export_of_another_size_drops_in(sample, pictures, tmp_path):
    """It stands in for MMPose's: 256 x 192 in, simcc_x and simcc_y out, and none of our metadata."""
    import torch
    from safetensors.torch import load_file

    from cvkit.nets.pose import PoseNet

    class Larger(PoseNet):
        def forward(self, crops):
            scores = super().forward(torch.nn.functional.avg_pool2d(crops, 2))
            return tuple(along.repeat_interleave(2, 2) for along in scores)

    (net := Larger().eval()).load_state_dict(load_file(SHIPPED_WEIGHTS / "pose.safetensors"))
    names = {"input_names": ["input"], "output_names": ["simcc_x", "simcc_y"]}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(net, (torch.zeros(1, 3, 256, 192),), file := tmp_path / "rtmpose.onnx", dynamo=False, **names)
    boxes = Detector()(pictures[0]).people[:8, :4]
    ours, theirs = (PoseEstimator(file=each)(pictures[0], boxes) for each in (None, file))
    assert np.median(np.abs(ours - theirs)[..., :2]) < 0.5
    assert cvkit("run", sample, "--end", 0.6, "--no-video", "-o", tmp_path / "run", "--pose-model", file).exit_code == 0
    assert len(load(tmp_path / "run").poses) >= 5 * 15
