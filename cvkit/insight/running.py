"""Off-ball runs: who made them, of what kind, and what came of them."""

import numpy as np
import pandas as pd

from cvkit.arrays import Array, norms
from cvkit.insight.board import Board
from cvkit.insight.moments import Moments
from cvkit.insight.scenes import Scenes
from cvkit.pitch import PENALTY_AREA_M
from cvkit.schemas import blanks_as_null, conformed

RUN_SPEED, SHORTEST_S = 15 / 3.6, 1.0
_LONGEST_DIP_S = 0.3
_FASTEST = 11.0  # m/s: any more, and the track has jumped
_SERVED_WITHIN_S = 2.0  # of the run's end
_BALL_WITHIN_S = 0.6
_WIDE_M, _BESIDE_M = 12.0, 15.0


def find_runs(board: Board) -> pd.DataFrame:
    """Return the stretches in which a seen outfield player is that fast while a team-mate has the ball."""
    tracking, frames = board.tracking, board.frames
    speed = np.hypot(tracking.vx.to_numpy(), tracking.vy.to_numpy())
    is_fast = (speed >= RUN_SPEED) & board.is_player & board.is_seen & (tracking.role == "player").to_numpy()
    rows = tracking.loc[is_fast, ["frame", "time_s", "track_id", "team", "x", "y"]]
    rows = rows.assign(speed=speed[is_fast], at=np.searchsorted(frames.frame, rows.frame))
    team, holder = board.possession[rows["at"]], frames.holder_id.to_numpy(float, na_value=np.nan)[rows["at"]]
    rows = rows[(rows.team == team) & (rows.track_id != holder) & ~np.isnan(board.attack_x[rows["at"]])]
    rows = rows.sort_values(["track_id", "frame"])
    is_first = (rows.track_id.diff() != 0) | (rows.time_s.diff() > _LONGEST_DIP_S + board.step_s)
    runs = rows.groupby(is_first.cumsum()).agg(
        **{name: (name, "first") for name in ("frame", "time_s", "team", "track_id", "x", "y", "at")},
        **{f"end_{name}": (name, "last") for name in ("frame", "time_s", "x", "y", "at")},
        top_speed=("speed", "max"),
        mean_speed=("speed", "mean"),
    )
    duration_s = runs.end_time_s - runs.time_s
    is_run = (duration_s >= SHORTEST_S - 1e-6) & (runs.top_speed <= _FASTEST)
    runs = runs.assign(distance_m=runs.mean_speed * duration_s)[is_run]
    return runs.sort_values(["frame", "track_id"], ignore_index=True)


def run_kinds(start: Array, end: Array, before: Scenes, after: Scenes) -> Array:
    """Name each run from its two ends (n, 2), turned as its scenes are. The first name that fits is taken."""
    move, ball = end - start, after.ball
    is_forward, is_back = (sign * move[:, 0] > 0.5 * norms(move) for sign in (1, -1))
    is_ahead, is_ball_wide = end[:, 0] > ball[:, 0], np.abs(ball[:, 1]) > _WIDE_M
    outside_m = (end[:, 1] - ball[:, 1]) * np.sign(ball[:, 1])
    is_behind = start[:, 0] < before.ball[:, 0]
    laps = is_forward & is_behind & is_ball_wide & (end[:, 0] > ball[:, 0] - 2) & (np.abs(outside_m) < _BESIDE_M)
    closes_in = norms(start - before.ball) - norms(end - before.ball) > 0.5 * norms(move)
    is_in_box = (np.abs(end - after.corner * (1, 0)) < PENALTY_AREA_M).all(1)
    kinds = {
        "": np.isnan(before.ball + ball).any(1),
        "overlap": laps & (outside_m > 0),
        "underlap": laps,
        "into_box": is_in_box & ~is_back & is_ball_wide & (ball[:, 0] > after.corner[:, 0] - 25),
        "in_behind": is_forward & ~is_behind & (end[:, 0] > after.last_line_x - 1),
        "coming_short": (move[:, 0] < 0) & ~is_behind & closes_in,
        "dropping_off": is_back,
        "ahead_of_ball": is_forward & is_ahead,
        "support": is_forward,
        "pulling_wide": np.abs(end[:, 1]) > np.abs(start[:, 1]),
    }
    return np.select(list(kinds.values()), list(kinds), "coming_inside")


def run_table(moments: Moments, offball: pd.DataFrame) -> pd.DataFrame:
    board, runs = moments.board, find_runs(moments.board)
    first, last, team = (runs[each].to_numpy(int) for each in ("at", "end_at", "team"))
    ids, way = runs.track_id.to_numpy(float), board.ways(first, team)[:, None]
    before, after = (board.scenes(at, team, _BALL_WITHIN_S) for at in (first, last))
    kind = run_kinds(runs[["x", "y"]].to_numpy() * way, runs[["end_x", "end_y"]].to_numpy() * way, before, after)

    passes = moments.events[moments.actions.succeeds == 1]
    arrivals = passes.assign(track_id=passes.receiver_id, time_s=passes.end_time_s.fillna(passes.time_s))
    is_served = _first_during(runs, arrivals, "time_s").notna().to_numpy()
    balls = np.r_[0, np.cumsum(~np.isnan(board.ball[:, 0]))]
    until = board.at(runs.end_time_s.to_numpy() + _SERVED_WITHIN_S) + 1
    is_ball_seen = balls[until] - balls[first] > (until - first) / 2

    def obso(scenes: Scenes) -> Array:
        """A runner who got the ball was onside when it was played."""
        slot = scenes.slot_of(ids)
        values = moments.models.obso.players(scenes, np.where(is_served, slot, -1))
        return np.where(slot < 0, np.nan, values[np.arange(len(ids)), slot])

    table = runs.assign(
        kind=blanks_as_null(kind),
        got_ball=np.where(is_served | is_ball_seen, is_served, np.nan),
        obso_gain=obso(after) - obso(before),
        c_obso=_first_during(runs, offball.dropna(subset="c_obso"), "c_obso"),
    )
    return conformed(table, "runs")


def _first_during(runs: pd.DataFrame, rows: pd.DataFrame, column: str) -> pd.Series:
    """Return a value from each runner's first row during his run or just after it; NaN if he has none."""
    rows = rows.dropna(subset=["track_id", "time_s"])
    rows = pd.DataFrame({"track_id": rows.track_id.astype("int32"), "then_s": rows.time_s, "value": rows[column]})
    found = pd.merge_asof(
        runs, rows.sort_values("then_s"), left_on="time_s", right_on="then_s", by="track_id", direction="forward"
    )
    return found.value.where(found.then_s <= found.end_time_s + _SERVED_WITHIN_S)
