"""What the models know of an action before it happens. The two sides of the pitch look alike in all of it."""

import numpy as np
import pandas as pd

from cvkit.arrays import Array
from cvkit.pitch import GOAL_M

PLACE_FEATURES, ACTION_FEATURES, SHOT_FEATURES = 6, 35, 37
LONGEST = 10  # a possession is cut or padded to this many actions
CLOCK = slice(-3, None)  # of the action's features: those that a clip lacks
HEADER = slice(-2, None)  # of the shot's

_SET_PIECES = ("corner", "throw_in", "goal_kick", "free_kick", "penalty")
_FORGOTTEN_S = 20.0
_FULL_TIME_S = 90 * 60


def goal_angle(depth_m: Array, y: Array) -> Array:
    """Return the angle between the posts, in radians, from this far off the goal line."""
    return np.arctan2(2 * GOAL_M[0] * depth_m, depth_m**2 + y**2 - GOAL_M[0] ** 2)


def place_features(depth_m: Array, y: Array) -> Array:
    depth_m, side_m = np.maximum(depth_m, 0.3), np.abs(y)
    range_m, angle = np.hypot(depth_m, side_m), goal_angle(depth_m, y)
    columns = [
        depth_m / 30 - 1,
        side_m / 12 - 1,
        np.log(range_m / 20),
        2 * angle,
        np.log(angle / 0.2),
        side_m / range_m,
    ]
    return np.stack(columns, -1).astype(np.float32)


def action_features(actions: pd.DataFrame) -> Array:
    """Return (n, 35): the place, the set piece, how the ball came to him, how the attack built, and the clock."""
    before, time_s = actions.shift(), actions.time_s
    since_s = (time_s - before.time_s).clip(0.2, _FORGOTTEN_S).fillna(_FORGOTTEN_S)
    follows = before.keeps.notna() & actions.restart.isna() & (since_s < _FORGOTTEN_S)
    is_own = follows & (before.team == actions.team)
    is_won = follows & ~is_own
    turn = np.where(is_won, -1, 1)
    from_x, from_y = before.x * turn, before.y * turn
    forward, inward = actions.x - from_x, (from_y - actions.y) * np.sign(from_y)
    travel_m = np.hypot(forward, inward)
    start = actions.groupby("possession")[["time_s", "x"]].transform("first")
    built_s = (time_s - start.time_s).clip(lower=0)
    came = [
        *(
            forward / 15,
            inward / 15,
            np.log1p(travel_m) - 2,
            np.log(since_s / 2),
            (travel_m / since_s).clip(0, 30) / 10,
        ),
        *((actions.goal_x - from_x) / 30 - 1, from_y.abs() / 12 - 1),
    ]
    flags = [
        *(actions.restart == kind for kind in _SET_PIECES),
        *(is_own, is_won, is_own & (before.kind == "shot"), is_own & (before.succeeds == 0)),
        *(follows & (before.kind == "clearance"), follows & (before.is_header == 1)),
        *(follows & (before.restart == kind) for kind in ("corner", "free_kick")),
        follows & before.restart.notna(),
    ]
    built = [
        np.log1p(built_s) - 1.5,
        (actions.x - start.x) / 30,
        ((actions.x - start.x) / (built_s + 2)).clip(-9, 9) / 3,
    ]
    built += [np.log1p(actions.groupby("possession").cumcount()) - 1, built_s == 0]
    has_clock = actions.clock_s.notna()
    clock = [has_clock, (1 - 2 * actions.clock_s / _FULL_TIME_S).fillna(0), actions.lead.clip(-2, 2) * has_clock]
    columns = [*(each.where(follows, 0) for each in came), *flags, *built, *clock]
    place = place_features((actions.goal_x - actions.x).to_numpy(), actions.y.to_numpy())
    return np.c_[place, np.array([each.to_numpy(np.float32) for each in columns]).T]


def shot_features(features: Array, is_header: Array | float = np.nan) -> Array:
    """A shot's chance does not hang on the clock or the score. With no body part, it is the mean over both."""
    shots = np.zeros((len(features), SHOT_FEATURES), np.float32)
    shots[:, : ACTION_FEATURES + CLOCK.start] = features[:, : CLOCK.start]
    shots[:, HEADER] = np.equal.outer(is_header, (0, 1))
    return shots


def sequences(features: Array, depth: Array, rows: Array) -> Array:
    """Return the possession up to each of these rows (n, 10, k), padded at the front.

    `depth` counts the earlier actions of each row's possession.
    """
    back = np.arange(LONGEST)[::-1]
    return features[np.maximum(rows[:, None] - back, 0)] * (back <= depth[rows, None])[..., None]
