"""The tables of shots, and of what each action did for its possession."""

import numpy as np
import pandas as pd

from cvkit.arrays import Array
from cvkit.insight.actions import CHOICES, ENDINGS
from cvkit.insight.features import goal_angle
from cvkit.insight.moments import Moments
from cvkit.insight.policy import is_at_stake, possession_value, rewards
from cvkit.insight.pressure import ZONES
from cvkit.schemas import conformed


def shot_table(moments: Moments) -> pd.DataFrame:
    """Every shot has a row. If its team or their way of attack is unknown, it is taken to be at the nearer goal."""
    board, model, is_shot = moments.board, moments.models.xg, (moments.actions.kind == "shot").to_numpy()
    rows, shots = moments.match.events.query("type == 'shot'"), moments.actions[is_shot].set_index("event")
    ball = pd.DataFrame(board.ball[board.at(rows.time_s.to_numpy())], rows.index, ["x", "y"])
    rows, goal_x = rows.fillna(ball.astype("float32")), board.pitch.corner[0]
    x = shots.x.reindex(rows.index).fillna(rows.x.abs())
    xg = pd.Series(model(moments.features[is_shot], shots.is_header.to_numpy())[0], shots.index).reindex(rows.index)
    if (is_lone := xg.isna() & x.notna()).any():
        xg[is_lone] = model.alone(x[is_lone].to_numpy(), rows.y[is_lone].to_numpy(), goal_x)
    table = rows.assign(
        track_id=rows.track_id.fillna(shots.track_id), restart=shots.restart, header=shots.is_header, xg=xg,
        distance_m=np.hypot(goal_x - x, rows.y), angle_deg=np.degrees(goal_angle(goal_x - x, rows.y)),
    )  # fmt: skip
    return conformed(table, "shots")


def possession_table(moments: Moments, has_safe_pass: Array) -> pd.DataFrame:
    actions, endings = moments.actions, moments.endings
    value, advice = possession_value(endings, moments.shooting[0]), moments.models.policy(moments.features)
    critical = np.where(is_at_stake(actions, endings), 1 - has_safe_pass, 0)
    index, chose = np.arange(len(actions)), actions.chose.to_numpy()
    advised = pd.DataFrame(
        {
            "chosen": np.take(CHOICES, chose),
            "best": np.take(CHOICES, advice.best),
            "gain": (advice.reward[index, advice.best] - advice.reward[index, chose]).clip(min=0),
        }
    )
    table = moments.keys.assign(
        possession_id=moments.events.possession_id,
        action=actions.kind,
        **dict(zip(ZONES, moments.pressure.T, strict=True)),
        **{f"p_{name}": chance for name, chance in zip(ENDINGS, endings.at_last.T, strict=True)},
        ending=actions.ending.map(dict(enumerate(ENDINGS))),
        value=value,
        reward=rewards(actions, value),
        critical=critical,
    )
    return conformed(table.join(advised[critical == 1]), "possessions")
