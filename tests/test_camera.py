import cv2
import numpy as np
import pytest

from cvkit.camera import (
    CENTRE_X,
    CROWN,
    DISTORTION,
    END,
    ROLL,
    aimed,
    ground,
    homographies,
    on_screen,
    project,
    stature,
    to_pixels,
)
from cvkit.pitch import MARKING_COUNT, Pitch

SIZE = (1280, 720)


@pytest.fixture
def camera():
    return aimed(np.array([0, -60, 16.0]), np.array([30, 5.0]), 45)


def seen_points(camera):
    points = np.random.default_rng(0).uniform(-1, 1, (500, 2)) * Pitch().corner
    return points[on_screen(project(camera, points), 9 / 16)]


def test_x_runs_right_and_y_runs_away_from_the_camera():
    centre, right, far = project(aimed(np.array([0, -60, 16.0]), np.zeros(2), 45), np.array([[0, 0], [5, 0], [0, 5.0]]))
    assert centre == pytest.approx([0, 0], abs=1e-12)
    assert right[0] > 0 > far[1]


def test_a_point_comes_back_through_a_real_lens_onto_a_crowned_short_pitch(camera):
    camera[[ROLL, DISTORTION, CROWN, END]] = 0.01, 0.12, 0.25, -2
    camera[CENTRE_X:] = 0.1, -0.05, 0.1, 0.05
    points = seen_points(camera)
    assert ground(camera, project(camera, points)) == pytest.approx(points, abs=0.03)


def test_the_sky_and_what_is_behind_the_camera_have_no_place(camera):
    assert np.isnan(ground(camera, np.array([[0, -2.0]]))).all()
    assert np.isnan(project(camera, np.array([[-30, -130.0]]))).all()


def test_people_are_smaller_further_away(camera):
    near, far = stature(camera, np.array([[25, -10], [35, 25.0]]))
    assert near > far > 0


@pytest.mark.parametrize(("distortion", "tolerance_px"), [(0, 1e-3), (0.1, 4)])
def test_the_homography_takes_metres_to_pixels(camera, distortion, tolerance_px):
    camera[DISTORTION] = distortion
    points = seen_points(camera)
    pixels = cv2.perspectiveTransform(points[None], homographies(camera[None], SIZE, Pitch())[0])[0]
    assert np.median(np.hypot(*(pixels - to_pixels(project(camera, points), SIZE)).T)) < tolerance_px


def test_a_smaller_pitch_keeps_the_size_of_its_boxes():
    markings = Pitch(100, 64).markings
    assert len(markings) == MARKING_COUNT
    assert np.concatenate(markings).max(0) == pytest.approx([50, 32])
    assert any(np.allclose(line[[0, -1]], [(33.5, -20.16), (33.5, 20.16)]) for line in markings)
