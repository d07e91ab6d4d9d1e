import numpy as np
import pytest

from cvkit.reconstruct.smoothing import smooth_robustly
from cvkit.reconstruct.stitching import mend
from cvkit.vision.tracking import Track

WHITE = (235, 235, 235)


def test_team_mates_who_cross_are_not_swapped(runner):
    right, left = ((-5, 0), (3, 0)), ((5, 1), (-3, 0))
    swapped = [
        Track.concatenate([runner(range(19), *a), runner(range(19, 23), *a, clear=False), runner(range(23, 45), *b)])
        for a, b in ((right, left), (left, right))
    ]
    runs_m = sorted(track.metres[-1, 0] - track.metres[0, 0] for track in mend(swapped, 45))
    assert runs_m == pytest.approx([-3 * 44 * 0.08, 3 * 44 * 0.08], abs=0.3)


def test_someone_who_was_hidden_keeps_his_track(runner):
    assert len(mend([runner(range(20), (0, 0), (2, 1)), runner(range(38, 60), (0, 0), (2, 1))], 60)) == 1


def test_an_opponent_does_not_inherit_a_track(runner):
    assert len(mend([runner(range(20), (0, 0)), runner(range(25, 60), (0, 0), kit=WHITE)], 60)) == 2


def test_a_return_that_could_be_either_of_two_is_joined_to_neither(runner):
    tracks = [runner(range(20), (0, -2)), runner(range(20), (0, 2)), runner(range(90, 110), (0, 0))]
    assert len(mend(tracks, 110)) == 3


def test_a_second_track_of_one_person_in_a_tangle_is_folded_into_his(runner):
    his = runner([*range(20), *range(26, 60)], (0, 0), (2, 0))
    (mended,) = mend([his, runner(range(18, 28), (0.1, 0), (2, 0), clear=False)], 60)
    assert mended.sample.tolist() == list(range(60))


def test_a_flicker_is_nobody(runner):
    assert mend([runner([5, 6], (0, 0))], 60) == []


def test_a_sprint_keeps_its_speed_through_noise_and_a_bad_box():
    time_s, at = np.arange(100) / 25, np.arange(0, 100, 3)
    seen = time_s[at, None] * (8, 0) + np.random.default_rng(0).normal(0, 0.15, (len(at), 2))
    seen[15] += (0, 4)
    curve = smooth_robustly(time_s, at, seen, np.ones(len(at)), cutoff_hz=0.75, stray=0.6)
    assert np.linalg.norm(np.diff(curve, axis=0), axis=1) * 25 == pytest.approx(8, rel=0.1)
