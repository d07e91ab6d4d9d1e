"""How a possession will end, from its last ten actions and the pressure on the ball (Rahimian et al. 2021)."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax

from cvkit.arrays import Array
from cvkit.insight.actions import ENDINGS
from cvkit.insight.features import ACTION_FEATURES, sequences
from cvkit.insight.scenes import DEFENCE, Scenes
from cvkit.nets.runtime import TableModel
from cvkit.pitch import A_SIDE

# Each is a head on the same sequence network. Those after the first need a scene.
FEATURE_SETS = ("events alone", "no positions", "raw positions", "pressure counts", "counts and distances")
RAW, COUNTS, DISTANCES = slice(1, 1 + 2 * A_SIDE), slice(23, 26), slice(26, 29)  # of a scene's row, after its flag
NOW, AT_LAST = slice(0, 1 + len(ENDINGS)), slice(1 + len(ENDINGS), 1 + 2 * len(ENDINGS))  # of a head's logits
_BLOCK = 8192


def scene_features(scenes: Scenes, counts: Array) -> Array:
    """Return a row (n, 35) for each, which is all 0 where the counts are unknown.

    After a flag, it has the opponents' offsets from the ball, nearest first; the counts; and three distances.
    """
    order = scenes.to_ball_m[:, DEFENCE].argsort(1, kind="stable")
    offsets = np.take_along_axis(scenes.xy[:, DEFENCE] - scenes.ball[:, None], order[..., None], 1)
    offsets[..., 1] *= np.sign(scenes.ball[:, 1:])
    rows = np.zeros((len(scenes), ACTION_FEATURES), np.float32)
    rows[:, 0], rows[:, RAW] = 1, np.nan_to_num(offsets / 20).reshape(-1, 2 * A_SIDE)
    rows[:, COUNTS] = counts / 2 - A_SIDE / 6
    rows[:, DISTANCES] = np.log1p(np.sort(scenes.to_ball_m[:, DEFENCE])[:, :3].clip(max=30)) - (1.5, 2.2, 2.5)
    return np.where(np.isnan(counts[:, :1]), 0, rows)


class Histories:
    """The network's inputs, made when they are asked for: ten actions and then the scene's row, (n, 11, 35)."""

    def __init__(self, actions: pd.DataFrame, features: Array, scene_rows: Array | None = None) -> None:
        self.features, self.depth = features, actions.groupby("possession").cumcount().to_numpy()
        self.scene_rows = np.zeros_like(features) if scene_rows is None else scene_rows

    def __getitem__(self, rows: Array) -> Array:
        return np.concatenate([sequences(self.features, self.depth, rows), self.scene_rows[rows, None]], 1)


@dataclass
class Endings:
    now: Array  # (n, ..., 5): it goes on, or ends with this action in each of the four ways
    at_last: Array  # (n, ..., 4)


@dataclass
class Forecast(Endings):
    risk: Array  # (n,): the log odds of an error now against going on, from the events alone


class EndingModel:
    def __init__(self, weights: Path | None = None) -> None:
        self.model = TableModel("endings", weights)

    def by_feature_set(self, histories: Histories, rows: Array) -> Endings:
        """The middle axis is that of `FEATURE_SETS`."""
        blocks = np.array_split(rows, 1 + len(rows) // _BLOCK)
        logits = np.concatenate([self.model.predict(histories[block])[0] for block in blocks])
        logits = logits.reshape(-1, len(FEATURE_SETS), AT_LAST.stop).astype(float)
        return Endings(softmax(logits[..., NOW], -1), softmax(logits[..., AT_LAST], -1))

    def __call__(self, histories: Histories) -> Forecast:
        """Each action gets the fullest feature set that it has."""
        rows = np.arange(len(histories.features))
        every, fullest = self.by_feature_set(histories, rows), -(histories.scene_rows[:, 0] > 0).astype(int)
        risk = np.log(every.now[:, 0, -1] / every.now[:, 0, 0])
        return Forecast(every.now[rows, fullest], every.at_last[rows, fullest], risk)
