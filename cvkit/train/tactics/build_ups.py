"""Read the build-ups to goals that Ricardo Tavares tracked for Last Row, as each one's last pass and its shot."""

from pathlib import Path

import numpy as np
import pandas as pd

from cvkit.formats.spreadsheets import has_columns
from cvkit.insight.actions import linked
from cvkit.insight.scenes import Scenes, gather_scenes
from cvkit.pitch import Pitch

CREDIT = "Last Row's goals"
COLUMNS = ("clip", "frame", "team", "player", "x", "y")

_PITCH, _HZ = Pitch(), 20
_TOUCH_M = 0.2  # it draws the ball through whoever touches it
_BEFORE = 2  # frames
_IN_GOAL_M = 20


def fits(path: Path) -> bool:
    """Other excerpts have the same columns, but their teams have names."""
    return has_columns(path, COLUMNS) and (pd.read_parquet(path, columns=["team"]).team == "attack").any()


def read(path: Path) -> tuple[pd.DataFrame, Scenes]:
    """They are too few to learn from, so they are all in a fold that is held out."""
    actions, scenes = zip(*(_goal(clip) for _, clip in pd.read_parquet(path).groupby("clip")), strict=True)
    unknown = dict.fromkeys(["clock_s", "restart", "is_header", "end_x", "end_y"], np.nan)
    same = {"fold": "fold-0", "period": 0, "team": 0, "goal_x": _PITCH.corner[0], "succeeds": 1.0}
    return linked(pd.concat(actions, ignore_index=True).assign(**unknown, **same)), Scenes.concatenate(scenes)


def _goal(clip: pd.DataFrame) -> tuple[pd.DataFrame, Scenes]:
    ball = clip[clip.player == "ball"].set_index("frame")[["x", "y"]]
    rows, way = clip[clip.player != "ball"].sort_values("frame"), np.sign(ball.x.iloc[-1])
    rows = rows.assign(track_id=rows.player.astype(float), team=(rows.team != "attack").astype(int))
    rows[["vx", "vy"]] = rows.groupby("player")[["x", "y"]].diff(_BEFORE) * _HZ / _BEFORE
    touches = rows[
        (np.hypot(rows.x - rows.frame.map(ball.x), rows.y - rows.frame.map(ball.y)) < _TOUCH_M) & (rows.team == 0)
    ]
    kicks = touches.groupby("player").tail(1).tail(2)
    rows = pd.concat([rows[rows.frame == frame - _BEFORE].assign(scene=n) for n, frame in enumerate(kicks.frame)])
    to_goal_m = np.hypot(rows.x - way * _PITCH.corner[0], rows.y).where(rows.team == 1)
    is_keeper = (to_goal_m == to_goal_m.groupby(rows.scene).transform("min")) & (to_goal_m < _IN_GOAL_M)
    rows = rows.assign(role=np.where(is_keeper, "goalkeeper", "player"), source="detected", sigma_m=np.nan)
    balls = ball.loc[kicks.frame - _BEFORE].to_numpy()
    actions = kicks[["track_id"]].assign(
        match=kicks["clip"], time_s=kicks.frame / _HZ, chose_s=kicks.frame / _HZ, x=kicks.x * way, y=kicks.y * way,
        kind=["pass", "shot"], receiver_id=kicks.track_id.shift(-1), is_goal=[0.0, 1.0], keeps=[1, np.nan],
    )  # fmt: skip
    return actions, gather_scenes(rows, rows.scene.to_numpy(), np.zeros(2), np.full(2, way), balls, _PITCH)
