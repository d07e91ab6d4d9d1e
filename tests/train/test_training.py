import pytest
from typer.testing import CliRunner

from cvkit.cli import app
from cvkit.train.evaluate import evaluate
from tools import render_stills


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
def test_a_fine_tuned_model_runs_the_main_job(stills, sample, tmp_path, model):
    pytest.importorskip("torch")
    train = ("train", model, stills, "-o", tmp_path / "mine", "--minutes", 0.005)
    assert cvkit(*train).exit_code == 0
    assert "exists" in cvkit(*train).output
    result = cvkit("run", sample, "--end", 1, "--no-video", "-o", tmp_path / "run", "--weights", tmp_path / "mine")
    assert "Tracked 100%" in result.output


def test_a_held_out_match_is_never_trained_on(stills, tmp_path):
    pytest.importorskip("torch")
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
