import numpy as np
import pytest

from cvkit.camera import PX, aimed, project
from cvkit.pitch import BALL_RADIUS_M, GRAVITY, Pitch
from cvkit.vision.ball import BallPath
from cvkit.vision.flight import place_ball

TIME_S = np.arange(50) * 0.08


def kicked(velocity, flight_s):
    """It rolls slowly for a second, flies, and rolls again."""
    flown_s = (TIME_S - 1).clip(0, flight_s)
    height = GRAVITY * flown_s * (flight_s - flown_s) / 2
    return np.c_[(-10, -8) + np.outer(flown_s, velocity) + np.outer(TIME_S, (1.5, 0)), BALL_RADIUS_M + height]


def placed(path, seen=slice(None)):
    cameras = np.tile(aimed(np.array([0, -60, 18]), np.zeros(2), 55), (len(path), 1))
    centres = project(cameras, path[:, None])[:, 0] + np.random.default_rng(0).normal(0, 0.5 * PX, (len(path), 2))
    at = np.arange(len(path))[seen]
    ball = BallPath(at, np.tile(centres[at], 2) + np.array([-3, -3, 3, 3]) * PX, np.ones(len(at)), at > 0)
    return place_ball(ball, TIME_S, cameras, Pitch())


@pytest.mark.parametrize("velocity", [(14, 0), (9, 10), (3, -9)])
def test_a_lofted_ball_gets_its_height_and_its_true_place(velocity):
    path = kicked(velocity, 2)
    assert np.linalg.norm(placed(path) - path, axis=1)[path[:, 2] > 1].max() < 1.2


def test_a_flight_is_followed_above_the_picture():
    path = kicked((12, 4), 2.2)
    assert np.linalg.norm(placed(path, seen=path[:, 2] < 4.5) - path, axis=1)[path[:, 2] > 4.5].max() < 1.5


def test_a_rolling_ball_stays_on_the_grass():
    path = np.c_[(-20, -15) + np.outer(TIME_S - 0.11 * TIME_S**2, (12, 10)), np.full(len(TIME_S), BALL_RADIUS_M)]
    np.testing.assert_allclose(placed(path)[:, 2], BALL_RADIUS_M)
