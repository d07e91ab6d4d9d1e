import numpy as np
import pytest

from cvkit.camera import PX, aimed, lifted, project
from cvkit.pitch import Pitch
from cvkit.vision.ball import find_ball
from cvkit.vision.watching import SAMPLE_HZ, Sample

CAMERA = aimed(np.array([0, -60, 18.0]), np.array([35, 10.0]), 55)
STEPS = 40


def chosen(*candidates, booted=False):
    """Each candidate is a confidence, and its place in metres at some of the steps."""
    samples = []
    for step in range(STEPS):
        seen = [
            (project(CAMERA, lifted(np.array([at[step]], float), 0.11))[0], sure)
            for sure, at in candidates
            if step in at
        ]
        balls = np.reshape([[*(centre - 3 * PX), *(centre + 3 * PX), sure] for centre, sure in seen], (-1, 5))
        people = (balls + np.array([-6, -45, 6, 0, 0]) * PX)[: len(balls) * booted]
        samples.append(Sample(step, step / SAMPLE_HZ, grass=1, balls=balls, people=people))
    return find_ball(samples, np.tile(CAMERA, (STEPS, 1)), np.tile([1, 0, 0], (STEPS, 1)), Pitch())


def rolling(steps):
    return {step: (20 + 0.4 * step, 12) for step in steps}


@pytest.mark.parametrize("place", [(41.5, 0), (35, 36.5), (36, 20.16)], ids=["spot", "spare ball", "corner of the box"])
def test_what_lies_still_is_not_the_ball_however_much_it_looks_like_one(place):
    path = chosen((0.4, rolling(range(STEPS))), (0.7, dict.fromkeys(range(STEPS), place)))
    assert path.confidence.tolist() == [0.4] * STEPS


def test_a_boot_that_flashes_far_away_is_not_the_ball():
    path = chosen((0.4, rolling(range(STEPS))), (0.8, {10: (45, -5), 25: (22, 25)}))
    assert path.confidence.tolist() == [0.4] * STEPS


def test_a_runners_boots_do_not_add_up_to_a_ball():
    assert len(chosen((0.42, rolling(range(STEPS))), booted=True).sample) == 0


def test_a_ball_that_is_hidden_for_a_moment_carries_on():
    assert chosen((0.5, rolling([*range(15), *range(20, STEPS)]))).follows[1:].all()


def test_a_ball_at_rest_counts_once_it_is_kicked():
    penalty = {step: (41.5 + max(0, step - 25) * 0.7, 0) for step in range(STEPS)}
    path = chosen((0.6, penalty))
    assert path.sample[[0, -1]].tolist() == [0, STEPS - 1]
    assert path.follows[1:].all()


def test_with_no_ball_in_sight_there_is_no_path():
    assert len(chosen().sample) == 0
    assert len(chosen((0.2, {5: (30, 0), 20: (40, 9)})).sample) == 0
