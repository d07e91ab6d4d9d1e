"""What each player did with the ball, a row each, linked into possessions.

Training data from any source takes this shape too. Places are turned so that he attacks toward +x.

match, period, time_s, clock_s, team, track_id, receiver_id, x, y, end_x, end_y, goal_x
kind       pass, shot, clearance or loss; foul if his team commits one, and fouled if the other does
restart    the set piece that it takes, if any
succeeds   a pass arrives, or a shot is on target; like the next three, it is 1, 0 or NaN
keeps      his team has the next action
is_header, is_goal
"""

import numpy as np
import pandas as pd

from cvkit.insight.board import Board
from cvkit.schemas import KICKS, RESTARTS

KINDS = (*KICKS, "loss", "foul", "fouled")
ENDINGS = ("shot", "out", "foul", "error")
CHOICES = ("shot", "out", "foul", "play_on")  # an error is what comes of playing on and failing
_ENDED_BY = {"shot": 0, "clearance": 1, "foul": 2, "fouled": 2}
_CHOSEN_BY = {"shot": 0, "clearance": 1, "foul": 2}

_SUCCEEDS = {
    **dict.fromkeys(["complete", "goal", "saved"], 1.0),
    **dict.fromkeys(["incomplete", "out", "offside", "blocked", "off_target"], 0.0),
}
_HEAD_M = 1.3
NEXT_WITHIN_S, _RESTART_WITHIN_S = 15.0, 120.0  # any later, and play in between was not shown
_BEFORE_KICK_S = 1.0


def match_actions(board: Board, events: pd.DataFrame) -> pd.DataFrame:
    """Return a match's actions. They also have their `event`'s index, and the frame `at` which he chose, at `chose_s`.

    That is when he got the ball, or a second before he let it go if he kept it longer.
    """
    restarts = events[events.type.isin(RESTARTS)].drop_duplicates("frame").set_index("frame").type
    rows = events[events.type.isin(KINDS) & events.team.notna()]
    at, team = board.at(rows.time_s.to_numpy()), rows.team.to_numpy(int)
    has_ball = board.frames.possession_team.ffill().to_numpy(float, na_value=np.nan)[np.maximum(at - 1, 0)]
    is_fouled = (rows.type == "foul").to_numpy() & (has_ball != team)
    team = np.where(is_fouled, 1 - team, team)
    way = board.ways(at, team)
    holder = board.frames.holder_id.to_numpy(float, na_value=np.nan)
    player = np.where(is_fouled, np.nan, rows.track_id.to_numpy(float, na_value=np.nan))
    is_unnamed = np.isnan(player) & ((rows.source != "detected") | is_fouled)
    player = np.where(is_unnamed & (has_ball == team), holder[at], player)
    is_taken = np.r_[True, holder[1:] != holder[:-1]]
    taken_at = np.maximum.accumulate(np.where(is_taken, np.arange(len(holder)), 0))[at]
    place = np.where(rows[["x", "y"]].isna(), board.ball[at], rows[["x", "y"]])
    is_placed = ~np.isnan(place * way[:, None]).any(1)
    columns = {
        **{"match": "", "period": rows.period.fillna(0).astype(int), "time_s": rows.time_s, "clock_s": rows.clock_s},
        **{"team": team, "track_id": player, "receiver_id": rows.receiver_id.astype(float)},
        **{"kind": rows.type.mask(is_fouled, "fouled"), "restart": rows.frame.map(restarts).astype("str")},
        **{"x": place[:, 0] * way, "y": place[:, 1] * way, "end_x": rows.end_x * way, "end_y": rows.end_y * way},
        "goal_x": board.pitch.corner[0],
        "is_header": np.where(np.isnan(board.ball_z[at]), np.nan, board.ball_z[at] > _HEAD_M),
        "is_goal": _goals(rows, events),
        "succeeds": rows.outcome.map(_SUCCEEDS).astype(float),
        "event": rows.index,
        "at": np.where(holder[at] == player, np.maximum(taken_at, board.at(board.time_s[at] - _BEFORE_KICK_S)), at),
    }
    actions = pd.DataFrame(columns)[is_placed].reset_index(drop=True)
    return linked(actions.assign(keeps=who_keeps(actions), chose_s=board.time_s[actions["at"]]))


def _goals(rows: pd.DataFrame, events: pd.DataFrame) -> pd.Series:
    """Whatever its outcome says, a shot scored if his team's goal is the next thing to happen."""
    later = events[events.type.isin([*KINDS, *RESTARTS, "goal"])].shift(-1).reindex(rows.index)
    scores = (later.type == "goal") & (later.team == rows.team).fillna(False)
    return ((rows.type == "shot") & ((rows.outcome == "goal") | scores)).astype(float)


def who_keeps(actions: pd.DataFrame) -> pd.Series:
    """Whether each action's team has the next; NaN if that was not seen, or cannot have followed straight from it."""
    following = actions.shift(-1)
    is_soon = following.time_s - actions.time_s < np.where(following.restart.isna(), NEXT_WITHIN_S, _RESTART_WITHIN_S)
    is_next = is_soon & (following.period == actions.period) & (following.match == actions.match)
    keeps = (following.team == actions.team).astype(float).where(is_next)
    is_pass = actions.kind == "pass"
    is_lost = (is_pass & (actions.succeeds == 0)) | (actions.kind == "loss")
    return keeps.mask(is_pass & (actions.succeeds == 1) & (keeps == 0)).mask(is_lost & ~is_next, 0.0)


def linked(actions: pd.DataFrame) -> pd.DataFrame:
    """Add the columns that follow from the order of the actions.

    They are numbers for each `possession` and each `episode`, which is one team's run of possessions; what he
    `chose`; how his possession `ends` with this action (-1 if it goes on) and its `ending` at last; and the `lead`.
    """
    is_dead = actions.restart.shift(-1).notna()
    is_error = ((actions.keeps == 0) | ((actions.keeps == 1) & is_dead)).astype(float)
    ends = actions.kind.map(_ENDED_BY).fillna((is_error * len(ENDINGS) - 1).where(actions.keeps.notna()))
    possession = (ends != -1).shift(fill_value=True).cumsum()
    is_first_team = actions.team == actions.groupby("match").team.transform("first")
    margin = actions.is_goal * (2 * is_first_team - 1)
    return actions.assign(
        possession=possession,
        episode=(actions.keeps != 1).shift(fill_value=True).cumsum(),
        chose=actions.kind.map(_CHOSEN_BY).fillna(CHOICES.index("play_on")).astype(int),
        ends=ends,
        ending=ends.groupby(possession).transform("last", skipna=False),
        lead=(margin.groupby(actions.match).cumsum() - margin) * (2 * is_first_team - 1),
    )
