"""Which actions teach and test each model, and what came of them."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from cvkit.arrays import Array, spread
from cvkit.insight.control import COLUMNS, ROWS, player_control, takes_part
from cvkit.insight.endings import Histories, scene_features
from cvkit.insight.features import ACTION_FEATURES, action_features
from cvkit.insight.obso import squares_from_ball
from cvkit.insight.pressure import pressure_counts
from cvkit.insight.scenes import ATTACK, Scenes
from cvkit.train.tactics.sources import Source, together


def known_shots(actions: pd.DataFrame) -> pd.Series:
    return (actions.kind == "shot") & (actions.succeeds.notna() | actions.keeps.notna() | (actions.is_goal == 1))


def scores_before_loss(actions: pd.DataFrame) -> pd.Series:
    """Whether the team scores before the other has the ball; NaN at a set piece, and where the sequel is not seen."""
    backwards = actions[::-1].groupby("episode")
    scores = backwards.is_goal.cummax()[::-1]
    is_known = (scores == 1) | backwards.keeps.transform("first", skipna=False)[::-1].notna()
    return scores.where(is_known & actions.restart.isna())


def histories_of(
    sources: Sequence[Source], filmed: Callable[[Scenes], Scenes] = lambda scenes: scenes
) -> tuple[pd.DataFrame, Histories]:
    actions = together(sources)
    shown = [None if source.scenes is None else filmed(source.scenes) for source in sources]
    rows = [
        np.zeros((len(source.actions), ACTION_FEATURES), np.float32)
        if scenes is None
        else scene_features(scenes, pressure_counts(scenes))
        for source, scenes in zip(sources, shown, strict=True)
    ]
    return actions, Histories(actions, action_features(actions), np.concatenate(rows))


def landings(actions: pd.DataFrame, scenes: Scenes, most: int) -> tuple[pd.DataFrame, Array, Array, Array]:
    """Return completed passes, and for each the control (n, cells), the cells' squared distances, and its own cell."""
    rows = np.flatnonzero(
        (actions.kind == "pass") & (actions.succeeds == 1) & actions.end_x.notna() & actions.restart.isna()
    )
    rows = rows[spread(len(rows), most)]
    passes, scenes = actions.iloc[rows], scenes[rows]
    control = [player_control(scenes, index, is_in)[ATTACK].sum(0) for index, is_in in enumerate(takes_part(scenes))]
    squares = [squares_from_ball(scenes, index) for index in range(len(scenes))]
    grid = np.array([COLUMNS, ROWS])
    column, row = (
        ((passes[["end_x", "end_y"]].to_numpy() / scenes.corner + 1) / 2 * grid).clip(0, grid - 1).astype(int).T
    )
    return (
        passes,
        np.reshape(control, (-1, ROWS * COLUMNS)),
        np.reshape(squares, (-1, ROWS * COLUMNS)),
        row * COLUMNS + column,
    )
