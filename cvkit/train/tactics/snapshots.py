"""Read SkillCorner's open data, as a table of everyone's place at the start of each player's possession."""

from pathlib import Path

import numpy as np
import pandas as pd

from cvkit.formats.spreadsheets import has_columns
from cvkit.insight.actions import linked, who_keeps
from cvkit.insight.scenes import Scenes, gather_scenes
from cvkit.pitch import Pitch

CREDIT = "SkillCorner's open data"
COLUMNS = (
    *("match_id", "event_id", "period", "time_s", "player_id", "team_id", "position_group", "is_ball", "x", "y"),
    *("vx", "vy", "player_in_possession_id", "team_in_possession", "attacking_side", "end_type", "pass_outcome"),
    "lead_to_goal",
)

_PITCH = Pitch()
_KINDS = {
    "pass": "pass",
    "shot": "shot",
    "clearance": "clearance",
    "possession_loss": "loss",
    "foul_suffered": "fouled",
}
_DEAD_AFTER_S = 15.0
_STRAY_M = 4.0  # its ball is sometimes much further than this from him


def fits(path: Path) -> bool:
    return has_columns(path, COLUMNS)


def read(path: Path) -> tuple[pd.DataFrame, Scenes]:
    """The next moment tells where the ball went, and to whom."""
    rows = pd.read_parquet(path, columns=list(COLUMNS))
    has_holder = (
        (rows.player_id == rows.player_in_possession_id).groupby([rows.match_id, rows.event_id]).transform("any")
    )
    rows = rows[rows.end_type.isin(_KINDS) & has_holder]
    rows = rows.assign(scene=rows.groupby(["match_id", "period", "time_s", "event_id"]).ngroup())
    each = rows.groupby("scene").first()
    way = np.where(each.attacking_side == "left_to_right", 1, -1)
    place = rows[rows.player_id == rows.player_in_possession_id].groupby("scene")[["x", "y"]].first()
    ball = rows[rows.is_ball].groupby("scene")[["x", "y"]].first().reindex(place.index).fillna(place)
    ball = place + (ball - place).clip(-_STRAY_M, _STRAY_M)
    following, end = each.shift(-1), place.shift(-1)
    is_next = (following.period == each.period) & (following.time_s - each.time_s < 4 * _DEAD_AFTER_S)
    succeeds = each.pass_outcome.map({"successful": 1.0, "unsuccessful": 0.0, "offside": 0.0})
    arrives = (succeeds == 1) & (following.team_in_possession == each.team_in_possession)
    columns = {
        **dict.fromkeys(["match", "fold"], each.match_id.astype("str")),
        **{"period": each.period, "time_s": each.time_s, "clock_s": each.time_s + 2700 * (each.period - 1)},
        **{"team": each.team_in_possession, "track_id": each.player_in_possession_id.astype(float)},
        "receiver_id": following.player_in_possession_id.where(
            arrives & (following.time_s - each.time_s < _DEAD_AFTER_S)
        ),
        "kind": each.end_type.map(_KINDS),
        "restart": pd.Series("free_kick", each.index).where(each.time_s.diff() > _DEAD_AFTER_S),
        **{"x": place.x * way, "y": place.y * way, "goal_x": _PITCH.corner[0], "is_header": np.nan},
        **{"end_x": end.x.where(is_next) * way, "end_y": end.y.where(is_next) * way, "succeeds": succeeds},
        "is_goal": ((each.end_type == "shot") & each.lead_to_goal & ~following.lead_to_goal.eq(True)).astype(float),
    }
    actions = pd.DataFrame(columns).reset_index(drop=True)
    people = rows[~rows.is_ball]
    role = np.where(people.position_group == "Other", "goalkeeper", "player")
    people = people.assign(team=people.team_id, track_id=people.player_id, role=role, source="detected", sigma_m=np.nan)
    scenes = gather_scenes(people, people.scene.to_numpy(), actions.team.to_numpy(), way, ball.to_numpy(), _PITCH)
    # Set pieces have no moment of their own. A long wait shows that one came between, but he did not take it.
    actions = linked(actions.assign(keeps=who_keeps(actions), chose_s=actions.time_s))
    return actions.assign(restart=pd.Series(dtype="str")), scenes
