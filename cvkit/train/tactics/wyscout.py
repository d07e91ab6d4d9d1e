"""Read Wyscout's public events (Pappalardo et al. 2019), flattened to one table, as actions."""

from pathlib import Path

import numpy as np
import pandas as pd

from cvkit.formats.spreadsheets import has_columns
from cvkit.insight.actions import linked
from cvkit.pitch import GOAL_AREA_M, PENALTY_AREA_M, PENALTY_SPOT_M, Pitch

CREDIT = "Wyscout's events (Pappalardo et al. 2019)"
COLUMNS = (
    *("match_id", "period", "deciseconds", "team_id", "player_id", "event", "sub_event", "tags"),
    *("start_x", "start_y", "end_x", "end_y"),
)

_CORNER = Pitch().corner
_KICK_OFF_S = {"1H": 0, "2H": 2700, "E1": 5400, "E2": 6300}  # shoot-outs are left out
_RESTARTS = {"Corner": "corner", "Goal kick": "goal_kick", "Penalty": "penalty", "Throw in": "throw_in"}
_KINDS = {
    **dict.fromkeys(["Shot", "Free kick shot", "Penalty"], "shot"),
    **dict.fromkeys(["Foul", "Hand foul", "Violent Foul"], "foul"),
    "Clearance": "clearance",
}
_GOAL, _HEAD, _ACCURATE = "101", "403", "1801"


def _metres(x: pd.Series, y: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Its hundredths are not even: each line of the pitch has a round number."""
    along = np.interp(
        abs(x - 50.0),
        [0, 34, 40, 44, 50],
        _CORNER[0] - (_CORNER[0], PENALTY_AREA_M[0], PENALTY_SPOT_M, GOAL_AREA_M[0], 0),
    )
    across = np.interp(abs(y - 50.0), [0, 13, 31, 50], [0, GOAL_AREA_M[1], PENALTY_AREA_M[1], _CORNER[1]])
    return np.sign(x - 50.0) * along, np.sign(50.0 - y) * across


def fits(path: Path) -> bool:
    return has_columns(path, COLUMNS)


def read(path: Path) -> tuple[pd.DataFrame, None]:
    """A match's fold is the last digit of its id."""
    events = pd.read_parquet(path, columns=list(COLUMNS))
    events = events[events.period.isin(_KICK_OFF_S)]
    kind = events.sub_event.map(_KINDS).fillna(events.event.map({"Pass": "pass", "Free Kick": "pass"}))
    next_s = events.deciseconds.shift(-1) / 10
    events = events[kind.notna()]

    def tagged(tag: str) -> pd.Series:
        return events.tags.str.contains(rf"\b{tag}\b")

    restart = events.sub_event.map(_RESTARTS).fillna("free_kick").where(events.event == "Free Kick")
    (x, y), (end_x, end_y) = _metres(events.start_x, events.start_y), _metres(events.end_x, events.end_y)
    is_goal_kick = restart == "goal_kick"  # which is given no place
    columns = {
        **{"match": events.match_id.astype("str"), "fold": "fold-" + (events.match_id % 10).astype("str")},
        **{"period": events.period.map(_KICK_OFF_S), "time_s": events.deciseconds / 10, "next_s": next_s},
        **{"team": events.team_id, "track_id": events.player_id, "kind": kind, "restart": restart},
        **{"x": x.mask(is_goal_kick, GOAL_AREA_M[0] - _CORNER[0]), "y": y.mask(is_goal_kick, 0)},
        **{"end_x": end_x, "end_y": end_y, "goal_x": _CORNER[0]},
        "is_header": (tagged(_HEAD) | (events.sub_event == "Head pass")).astype(float),
        "is_goal": (tagged(_GOAL) & (kind == "shot")).astype(float),
        "succeeds": tagged(_ACCURATE).astype(float).mask(is_goal_kick),
    }
    actions = _with_fouls_and_losses(pd.DataFrame(columns, events.index).reset_index(drop=True))
    following = actions.shift(-1)
    is_next = (following.match == actions.match) & (following.period == actions.period)
    keeps = (following.team == actions.team).astype(float).where(is_next)
    return linked(actions.assign(keeps=keeps, clock_s=actions.period + actions.time_s)), None


def _with_fouls_and_losses(actions: pd.DataFrame) -> pd.DataFrame:
    """Whoever receives a pass has an action too if he only loses the ball, or is stopped by a foul."""
    following = actions.shift(-1)
    arrives = (actions.kind == "pass") & (actions.succeeds == 1) & (following.period == actions.period)
    is_foul = following.kind == "foul"
    is_lost = (following.team != actions.team) | following.restart.notna()
    kind = np.select([is_foul & (following.team == actions.team), is_foul], ["foul", "fouled"], "loss")
    added = actions.assign(kind=kind, x=actions.end_x, y=actions.end_y, time_s=actions.next_s)[
        arrives & (is_foul | is_lost)
    ]
    added = added.drop(columns=["restart", "track_id", "end_x", "end_y", "is_header", "succeeds"])
    together = pd.concat([actions[actions.kind != "foul"], added]).sort_index(kind="stable")
    return together.drop(columns="next_s").reset_index(drop=True)
