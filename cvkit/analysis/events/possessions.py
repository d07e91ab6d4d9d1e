"""Group events into possessions, and follow the score."""

import numpy as np
import pandas as pd

from cvkit.schemas import KICKS, RESTARTS

_ON_THE_BALL = (*KICKS, *RESTARTS, "carry", "loss")


def with_possessions(events: pd.DataFrame, frames: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A possession is one team's run of actions. A restart or a new period begins another."""
    acts = events[events.type.isin(_ON_THE_BALL) & events.team.notna()]
    changes = acts[["team", "period"]].fillna(0).to_numpy(int)
    is_new = np.r_[True, np.diff(changes, axis=0).any(1)][: len(acts)] | acts.type.isin(RESTARTS)
    acts = acts.assign(possession_id=is_new.cumsum())
    events = events.assign(possession_id=acts.possession_id.reindex(events.index).ffill())
    # It starts when the ball reaches the team, which may be before their first action.
    arrival_s = acts.end_time_s.shift().where(~acts.type.isin(RESTARTS) & (acts.end_time_s.shift() <= acts.time_s))
    starts = acts.assign(time_s=arrival_s.fillna(acts.time_s))[is_new].sort_values("time_s", kind="stable")
    held = pd.merge_asof(
        frames[["time_s", "period"]],
        starts[["time_s", "period", "team", "possession_id"]],
        "time_s",
        suffixes=("", "_then"),
    )
    is_on = frames.in_play.fillna(False) & (held.period.fillna(0) == held.period_then.fillna(0))
    return events, frames.assign(possession_id=held.possession_id.where(is_on), possession_team=held.team.where(is_on))


def score(events: pd.DataFrame) -> list[int]:
    return [int(((events.type == "goal") & (events.team == team)).sum()) for team in range(2)]
