import numpy as np
import pandas as pd
import pytest

import cvkit
from cvkit.schemas import RESTARTS, conformed
from tools.render_match import true_events
from tools.score_rendered import f1, matched
from tools.studio.game import simulate


@pytest.fixture(scope="module")
def truth(play):
    return conformed(true_events(play), "events")


def goals(match):
    return [team["goals"] for team in match.info["teams"]]


def test_every_type_of_event_is_found_in_full_tracking(tmp_path):
    play = simulate(600, np.random.default_rng(31), whole_match=True)
    truth, found = conformed(true_events(play), "events"), cvkit.analyse(play.tracking(), tmp_path).events
    assert f1(truth, found) > 0.93
    assert set(truth.type.iloc[matched(truth, found)[0]]) == set(truth.type) >= {"offside", "clearance", "substitution"}


def test_a_pass_has_its_end_its_receiver_and_its_outcome(analysed, truth):
    passes = truth[truth.type == "pass"]
    a, b = (
        table.iloc[rows].reset_index()
        for table, rows in zip((passes, analysed.events), matched(passes, analysed.events), strict=True)
    )
    assert len(a) > 0.9 * len(passes)
    assert (a.outcome == b.outcome).mean() > 0.93
    assert (a.receiver_id == b.receiver_id).mean() > 0.97
    assert np.hypot(a.end_x - b.end_x, a.end_y - b.end_y).median() < 1


def test_a_restart_that_television_missed_is_inferred_from_what_follows(analysed, truth, is_wide):
    missed = truth[truth.type.isin(RESTARTS) & ~is_wide[truth.frame]]
    found = analysed.events.iloc[matched(missed, analysed.events)[1]]
    assert len(found) == len(missed) >= 2
    assert found.track_id.isna().all()


def test_the_score_is_right(analysed, truth):
    assert goals(analysed) == [len(truth.query(f"type == 'goal' and team == {team}")) for team in range(2)]


def test_a_ball_in_the_net_is_no_goal_until_a_kick_off_follows(play, truth, tmp_path):
    rows, goal_s = play.tracking(), truth.query("type == 'goal'").time_s.iloc[0]
    until_then = rows[rows.time_s < goal_s + 4]
    assert goals(cvkit.analyse(until_then, tmp_path / "cut off")) == [0, 0]
    open_play = rows[rows.time_s.between(40, 70)]
    skip = round(goal_s) - 10
    resumed = open_play.assign(frame=open_play.frame + 25 * skip, time_s=open_play.time_s + skip)
    assert goals(cvkit.analyse(pd.concat([until_then, resumed]), tmp_path / "disallowed")) == [0, 0]
    assert sum(goals(cvkit.analyse(until_then, tmp_path / "last kick", periods=f"25-{goal_s + 3:.0f}"))) == 1


def test_a_possession_is_one_teams_and_the_holder_is_one_of_them(analysed):
    events, frames = analysed.events, analysed.frames
    assert (events[events.type.isin(["pass", "carry", "shot"])].groupby("possession_id").team.nunique() == 1).all()
    held = frames.dropna(subset=["holder_id", "possession_team"])
    assert len(held) > 2000
    assert (held.holder_id.map(analysed.players.set_index("track_id").team) == held.possession_team).mean() > 0.95
    assert frames.possession_id[~frames.in_play.fillna(True)].isna().all()


def test_the_users_events_replace_ours_and_survive_the_next_analysis(analysed, tmp_path):
    first_pass_s = analysed.events.query("type == 'pass' and time_s > 40").time_s.iloc[0]
    theirs = pd.DataFrame(
        {"time_s": [first_pass_s + 0.3, 500, 510], "type": ["Shot", "goal", "aerial"], "team": [0, 1, 1]}
    )
    cvkit.analyse(analysed.folder, tmp_path, events=theirs)
    match = cvkit.analyse(tmp_path)
    assert goals(match) == [0, 1]
    assert "goal" not in set(match.events.outcome)
    assert match.events.query("type == 'shot' and time_s < 500").source.tolist() == ["supplied"]
    assert first_pass_s not in match.events.query("type == 'pass'").time_s.tolist()
    assert len(match.events.query("type == 'pass'")) == len(analysed.events.query("type == 'pass'")) - 1
    assert "aerial" in match.info["notes"][0]


def test_the_users_events_may_go_by_the_match_clock(analysed, tmp_path):
    theirs = pd.DataFrame({"period": [2], "clock_s": [2760], "type": ["foul"]})
    (time_s,) = cvkit.analyse(analysed.folder, tmp_path, events=theirs).events.query("source == 'supplied'").time_s
    assert time_s == pytest.approx(analysed.info["periods"][1]["kick_off_s"] + 60)
