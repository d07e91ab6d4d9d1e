import numpy as np
import pandas as pd
import pytest

import cvkit
from cvkit.analysis.overview import Overview
from cvkit.analysis.repeats import repeated_shots
from cvkit.formats.bare import read_bare
from cvkit.pitch import Pitch
from cvkit.render.words import match_clock


def spans(match):
    return [(each["start_s"], each["end_s"]) for each in match.info["periods"]]


def later(rows, seconds):
    return rows.assign(frame=rows.frame + 25 * seconds, time_s=rows.time_s + seconds)


def test_each_half_runs_from_its_kick_off_to_its_whistle(analysed, play):
    assert np.abs(np.subtract(spans(analysed), play.periods)).max() < 2
    assert [each["attack_x"] for each in analysed.info["periods"]] == [[1, -1], [-1, 1]]


def test_the_clock_starts_again_at_45_minutes(analysed):
    assert analysed.frames.groupby("period").clock_s.first().tolist() == pytest.approx([0, 2700], abs=0.1)
    assert (match_clock(1, 754), match_clock(1, 2780), match_clock(2, 2780)) == ("12:34", "45+1:20", "46:20")


def test_the_warm_up_and_the_interval_have_no_clock_and_no_events(analysed, play):
    (start_s, half_time_s), (second_half_s, _) = play.periods
    outside = analysed.frames.query(f"time_s < {start_s - 2} or {half_time_s + 2} < time_s < {second_half_s - 2}")
    assert len(outside) > 1000
    assert outside[["period", "clock_s"]].isna().all(axis=None)
    assert not analysed.events.frame.isin(outside.frame).any()


def test_a_clip_is_kept_whole_with_no_clock_though_a_goal_and_its_kick_off_are_in_it(televised, tmp_path):
    clip = cvkit.analyse(televised.query("90 < time_s < 200"), tmp_path)
    assert "kick_off" in set(clip.events.type)
    assert spans(clip) == [tuple(clip.frames.time_s.iloc[[0, -1]])]
    assert clip.frames.clock_s.isna().all()


def test_extra_time_is_found_whether_or_not_the_teams_change_ends(televised, play, tmp_path):
    again = later(televised, 800)
    for name, extra in (("changed", again), ("kept", again.assign(x=-again.x, y=-again.y))):
        match = cvkit.analyse(pd.concat([televised, extra]), tmp_path / name)
        assert [each["period"] for each in match.info["periods"]] == [1, 2, 3, 4]
        assert np.abs(np.subtract(spans(match)[2:], play.periods) - 800).max() < 2
        assert match.frames.groupby("period").clock_s.first()[3] == pytest.approx(5400, abs=0.1)


def test_a_recording_that_starts_in_the_first_half_has_a_clock_only_in_the_second(televised, tmp_path):
    clock = cvkit.analyse(televised.query("time_s > 170"), tmp_path).frames.groupby("period").clock_s.count()
    assert clock[1] == 0 < clock[2]


def test_given_periods_override_ours_until_they_are_taken_back(analysed, tmp_path):
    given = cvkit.analyse(analysed.folder, tmp_path, periods="2=1:00-3:00")
    assert spans(given) == [(60, 180)]
    assert given.frames.clock_s.min() == 2700
    assert given.events.time_s.between(60, 180).all()
    assert spans(cvkit.analyse(tmp_path)) == [(60, 180)]
    assert spans(cvkit.analyse(tmp_path, periods="auto")) == spans(analysed)


@pytest.mark.parametrize("text", ["45", "9:00-1:00", "0-50,40-90", "soon-late", "2=0-9,1=10-20", "2:00:00-3:00:00"])
def test_periods_that_make_no_sense_are_refused(table, tmp_path, text):
    with pytest.raises(cvkit.CvkitError, match="--periods"):
        cvkit.analyse(table, tmp_path / "run", periods=text)


def test_a_highlight_is_known_by_showing_earlier_play_again(play):
    rows = play.tracking().query("30 <= time_s < 100")
    tracked = read_bare(pd.concat([rows, later(rows.query("50 <= time_s < 58"), 50)]), Pitch())
    seen = Overview(tracked.frames, tracked.observed.tracking, Pitch())
    np.testing.assert_array_equal(repeated_shots(seen, (seen.time_s // 10).astype(int)), seen.time_s >= 100)
