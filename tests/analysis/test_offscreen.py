import numpy as np
import pandas as pd
import pytest

import cvkit


@pytest.fixture(scope="module")
def imputed(analysed):
    return analysed.tracking[analysed.tracking.source == "imputed"]


def test_a_tables_own_ids_and_positions_are_kept(analysed, televised):
    kept, columns = analysed.tracking[analysed.tracking.source != "imputed"], ["frame", "track_id", "x", "y"]
    np.testing.assert_allclose(kept[columns], televised.sort_values(["frame", "track_id"])[columns], atol=1e-5)


def test_hidden_players_are_about_as_near_as_sigma_says(imputed, play):
    both = imputed.merge(play.tracking(), on=["frame", "track_id"], suffixes=("", "_true"))
    errors_m = np.hypot(both.x - both.x_true, both.y - both.y_true)
    assert errors_m.median() < 2.5
    assert 0.55 < (errors_m <= both.sigma_m).mean() < 0.8
    assert imputed.x1.isna().all()


def test_there_are_eleven_a_side_and_never_more(analysed):
    rows = analysed.tracking
    assert not rows.duplicated(["frame", "track_id"]).any()
    counts = (
        rows[rows.frame.isin(analysed.frames.frame[analysed.frames.period.notna()])].groupby(["frame", "team"]).size()
    )
    assert counts.max() == 11
    assert (counts.loc[:7000] == 11).all()  # in the second half, one keeper is never seen


def test_short_absences_are_filled_and_long_ones_are_not(analysed, imputed):
    away = analysed.frames[(analysed.frames["view"] != "wide") & analysed.frames.period.notna()]
    shots = (
        away.assign(is_filled=away.frame.isin(imputed.frame)).groupby("shot_id").is_filled.agg(["size", "all", "any"])
    )
    assert shots["all"][shots["size"] < 75].tolist() == [True] * (shots["size"] < 75).sum() != []
    assert shots["any"][shots["size"] > 250].tolist() == [False] * (shots["size"] > 250).sum() != []


def test_totals_count_only_what_was_seen_and_say_how_much_that_is(analysed, televised, play):
    in_match = televised[np.any([televised.time_s.between(*span) for span in play.periods], 0)]
    seen = in_match[in_match.track_id == 3]
    player = analysed.players.set_index("track_id").loc[3]
    steps_m = np.hypot(seen.x.diff(), seen.y.diff())[seen.frame.diff() == 1]
    assert player.distance_m == pytest.approx(steps_m.sum(), rel=0.03)
    assert player.identified == pytest.approx(len(seen) / in_match.frame.nunique(), abs=0.02)


def test_fragments_with_no_identity_still_make_eleven_a_side(televised, tmp_path):
    rows = televised.query("30 < time_s < 110").sort_values(["track_id", "frame"])
    fragments = rows.assign(track_id=((rows.frame.diff() != 1) | (rows.track_id.diff() != 0)).cumsum())
    counts = cvkit.analyse(fragments, tmp_path).tracking.groupby(["frame", "team"]).size()
    assert counts.max() == 11
    assert counts.mean() > 10.3


def test_nobody_is_imputed_across_an_edit_that_he_could_not_have_run(table, tmp_path):
    first, second = table.query("time_s < 40"), table.query("time_s > 41")
    edited = pd.concat([first, second.assign(x=-second.x, y=-second.y)])
    imputed = cvkit.analyse(edited, tmp_path).tracking.query("source == 'imputed'")
    assert len(imputed) < 22 * 2
    assert (np.hypot(imputed.vx, imputed.vy) < 13).all()
