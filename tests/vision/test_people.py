"""Pose and numbers, on rendered people."""

import numpy as np
import pytest

import cvkit
from cvkit.body import LIMBS
from cvkit.camera import to_screen
from cvkit.reconstruct.posture import is_down
from cvkit.schemas import BOX
from cvkit.vision import NumberReader, PoseEstimator
from cvkit.vision.looks import vote
from tools.studio.scene import Scene

SIZE = (1920, 1080)


@pytest.fixture(scope="module")
def scene():
    return Scene(5, 12, "red-white")


def people(scene, time_s):
    image, rows = scene.draw(time_s, scene.wide_camera(time_s), SIZE)
    rows = [row for row in rows if row["role"] != "ball"]
    return image, np.array([[row[side] for side in BOX] for row in rows]), rows


def test_keypoints_are_on_the_joints(scene):
    image, boxes, rows = people(scene, 4)
    poses = PoseEstimator()(image, boxes)
    misses = np.linalg.norm(poses[..., :2] - [row["keypoints"] for row in rows], axis=2) / (
        boxes[:, 3:] - boxes[:, 1:2]
    )
    assert poses.shape == (len(boxes), 17, 3)
    assert np.median(misses[:, LIMBS]) < 0.03
    assert PoseEstimator()(image, []).shape == (0, 17, 3)


def test_someone_on_the_ground_has_fallen():
    scene = Scene(5, 12, "red-white")
    scene.play.fallen[:, 6:9] = 1
    image, boxes, rows = people(scene, 4)
    camera, poses = scene.wide_camera(4)[None], to_screen(PoseEstimator()(image, boxes)[..., :2], SIZE)
    on_screen = to_screen(boxes.reshape(-1, 2, 2), SIZE).reshape(-1, 4)
    down = {
        row["track_id"]
        for row, pose, box in zip(rows, poses, on_screen, strict=True)
        if is_down(pose[None], box[None], camera, np.array([[row["x"], row["y"]]]))
    }
    assert {6, 8} <= down <= {6, 7, 8}  # 7 lies end on to the camera, which can pass for crouching


def test_numbers_are_read_from_behind_and_not_made_up_from_the_front(scene):
    reader, read, blank = NumberReader(), [], []
    for time_s in range(1, 11, 2):
        image, boxes, rows = people(scene, time_s)
        for row, chances in zip(rows, reader(image, boxes), strict=True):
            (read if row["shows_number"] else blank).append((chances.max(), chances.argmax() == row["number"]))
    sure = [is_right for chance, is_right in read if chance > 0.9]
    assert len(sure) > len(read) / 2
    assert np.mean(sure) > 0.95
    assert np.quantile([chance for chance, _ in blank], 0.95) < 0.3


def test_a_slight_lean_repeated_through_a_track_does_not_add_up_to_certainty():
    chances = np.zeros((40, 100))
    chances[:, [36, 56]] = (0.35, 0.65)
    assert 0 < np.diff(vote(chances)[[36, 56]]) < 2.5


def test_a_file_that_is_no_pose_model_is_refused(sample, tmp_path):
    for file in (sample, sample.parents[1] / "weights" / "detector.onnx"):
        with pytest.raises(cvkit.CvkitError, match=file.name):
            cvkit.run(sample, tmp_path / "run", pose_model=file)
