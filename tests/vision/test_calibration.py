import numpy as np
import pytest

from cvkit.camera import POSITION, ground, screen_grid
from cvkit.pitch import Pitch
from cvkit.vision.calibration import find_camera
from cvkit.vision.markings import PitchReader
from tools.studio.scene import Scene


@pytest.fixture(scope="module")
def reader():
    return PitchReader()


@pytest.mark.parametrize(("seed", "pitch"), [(1, Pitch()), (2, Pitch()), (3, Pitch(100, 64))])
def test_one_picture_of_a_new_stadium_gives_its_camera(reader, seed, pitch):
    scene = Scene(seed, 2, "red-white", pitch=pitch)
    truth = scene.wide_camera(1)
    camera, _ = find_camera(reader(scene.draw(1, truth, (1280, 720))[0]), pitch)
    screen = screen_grid(8, 8, 9 / 16).reshape(-1, 2)
    on_pitch = screen[pitch.outside_m(ground(truth, screen)) < 0]
    assert np.median(np.linalg.norm(ground(camera, on_pitch) - ground(truth, on_pitch), axis=1)) < 0.3
    assert camera[POSITION] == pytest.approx(truth[POSITION], abs=8)


def test_a_close_up_gives_no_camera(reader):
    scene = Scene(1, 2, "red-white")
    assert find_camera(reader(scene.draw(1, scene.close_camera(1, 5), (1280, 720))[0]), Pitch()) is None
