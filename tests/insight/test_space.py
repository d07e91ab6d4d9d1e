import numpy as np
import pytest

import cvkit
from cvkit.insight import pitch_control, scoring_opportunity
from cvkit.insight.board import Board
from cvkit.insight.control import cells, player_control, takes_part
from cvkit.insight.obso import score_model
from cvkit.insight.pressure import pressure_counts
from cvkit.insight.running import run_kinds
from tools import decoys
from tools.plain_control import plain_control

X, Y = cells(52.5, 34.0)


def at(surface, x, y):
    return surface[..., np.abs(Y - y).argmin(), np.abs(X - x).argmin()]


def test_pitch_control_agrees_with_a_plain_loop_in_open_play_and_in_a_crowded_box(full, scene):
    box = np.random.default_rng(0).normal((46, 0, 0, 0), (2.5, 4, 2, 2), (22, 4))
    box[0] = (-48, 0, 0, 0)  # the far keeper, who is there long before the ball or anyone else
    for scenes in (Board(full).scenes(np.array([1500]), np.array([0])), scene(box[:11], box[11:], (52, 34), [0, 11])):
        misses = player_control(scenes, 0, takes_part(scenes)[0]) - plain_control(scenes, 0)
        assert max(np.abs(misses).max(), np.abs(misses[:11].sum(0)).max()) < 0.01


def test_a_player_controls_where_he_is_heading_and_nothing_while_offside(scene):
    def attack(runner):
        scenes = scene([(0, 20), runner], [(20, 10), (50, 0)], (0, 20), keepers=[3])
        return player_control(scenes, 0, takes_part(scenes)[0])[:11].sum(0)

    assert at(attack((15, -10, 0, 5)), 17, 0) > at(attack((15, -10, 0, -5)), 17, 0) + 0.5
    assert at(attack((19, -20)), 25, -20) > 0.9
    assert at(attack((22, -20)), 25, -20) < 0.1


def test_a_shot_is_worth_its_open_degrees_less_what_goal_side_defenders_block(scene):
    x, y = float(X[44]), float(Y[16])

    def worth(defender, keepers=()):
        return at(score_model(scene([(0, 0)], [defender], (0, 0), keepers), 0), x, y)

    degrees = np.degrees(np.arctan2(3.66 - y, 52.5 - x) + np.arctan2(3.66 + y, 52.5 - x))
    free = worth((x - 1, y))
    assert free == pytest.approx(1.1 * degrees / 150, rel=1e-3)
    blocked = free - worth((x + 2, y))
    assert blocked == pytest.approx(degrees / np.sqrt(2 * np.pi * 2.5) / 150, rel=0.05)
    assert free - worth((x + 2, y), keepers=[1]) == pytest.approx(2 * blocked, rel=1e-3)


def test_maps_lie_on_the_pitch_as_the_tracking_does_whoever_has_the_ball(full):
    frames = full.frames.dropna(subset="possession_team").groupby("possession_team").frame.nth(200).to_list()
    maps = scoring_opportunity(full, frames)
    assert sorted(maps.team) == [0, 1]
    assert maps.control == pytest.approx(pitch_control(full, frames).control, abs=1e-5)
    assert maps.transition.sum((1, 2)) == pytest.approx(1, abs=1e-4)
    assert maps.players.groupby("frame").obso.sum()[frames].to_numpy() == pytest.approx(maps.obso.sum((1, 2)), rel=1e-3)
    for keeper in full.tracking.query("frame == @frames[1] and role == 'goalkeeper'").itertuples():
        assert at(maps.control[1], keeper.x, keeper.y) == pytest.approx(1 - keeper.team, abs=0.1)


def test_a_frame_with_no_ball_has_no_map_and_one_that_is_not_there_is_an_error(analysed):
    assert np.isnan(pitch_control(analysed, analysed.frames.query("view == 'other'").frame.iloc[0]).control).all()
    with pytest.raises(cvkit.CvkitError, match="no frame 999999"):
        pitch_control(analysed, [100, 999999])


def test_pressure_zones_are_the_groups_of_opponents_in_any_units(scene):
    groups = np.repeat([(2, 1, -4, -2), (12, -8, 0, 3), (30, 8, 2, 0)], (2, 3, 6), 0)
    defenders = groups + np.random.default_rng(0).normal(0, (1, 1, 0.3, 0.3), groups.shape)
    scenes = scene([(0, 0), (-5, 5), (-9, 0), (5, 20)], defenders, (0, 0))
    assert pressure_counts(scenes).tolist() == [[2, 3, 6]]
    scenes.xy, scenes.velocity = scenes.xy * 100, scenes.velocity * 3.6
    assert pressure_counts(scenes).tolist() == [[2, 3, 6]]


@pytest.mark.parametrize(
    ("start", "end", "ball", "kind"),
    [
        ((22, 3), (34, 0), (5, 0), "in_behind"),
        ((5, 26), (20, 29), (15, 22), "overlap"),
        ((5, 16), (20, 15), (15, 22), "underlap"),
        ((22, 5), (12, 2), (5, 0), "coming_short"),
        ((0, 5), (-10, 8), (5, 0), "dropping_off"),
        ((10, 8), (11, 22), (5, 0), "pulling_wide"),
        ((32, -5), (44, 0), (45, 28), "into_box"),
        ((-15, 5), (-3, 5), (5, 0), "support"),
    ],
)
def test_runs_are_named_as_a_coach_would(scene, start, end, ball, kind):
    scenes = scene([ball], [(28, 5), (28, -5), (50, 0)], ball, keepers=[3])
    assert run_kinds(np.array([start]), np.array([end]), scenes, scenes).tolist() == [kind]


def test_a_planted_decoy_outranks_a_bystander_and_noise(full, models):
    trials = decoys.trials(full, models, np.random.default_rng(0))
    assert len(trials) >= 5
    assert (trials.decoy > trials.bystander).mean() >= 0.8
    assert trials["noise alone"].mean() < trials.decoy.mean() / 10
