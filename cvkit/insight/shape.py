"""How a team stands without the ball: the height of its line, and its formation."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from cvkit.arrays import Array, spread
from cvkit.insight.board import Board
from cvkit.insight.scenes import DEFENCE, Scenes
from cvkit.pitch import A_SIDE

_EVERY_S = 1.0
_FEWEST_FOR_LINE, _FEWEST_FOR_FORMATION = 10, 30  # moments
_MOST = 600
_BACK_LINE = 3  # players
_MARGIN = 0.03  # by which the best fit must beat any with another name


def _line(depth: float, *across: float) -> list[tuple[float, float]]:
    return [(depth, side * y) for y in across for side in ((1, -1) if y else (1,))]


# Metres up the pitch, and from its middle.
_FOUR, _THREE = _line(0, 6) + _line(1, 17), _line(0, 0, 10)
FORMATIONS = [
    ("4-4-2", _FOUR + _line(10, 5) + _line(12, 16) + _line(22, 5)),
    ("4-4-2", _FOUR + _line(7, 0) + _line(12, 10) + _line(17, 0) + _line(23, 6)),
    ("4-3-3", _FOUR + _line(8, 0) + _line(13, 8) + _line(20, 15) + _line(24, 0)),
    ("4-2-3-1", _FOUR + _line(9, 5) + _line(16, 0, 16) + _line(25, 0)),
    ("4-1-4-1", _FOUR + _line(7, 0) + _line(14, 6, 17) + _line(24, 0)),
    ("3-5-2", _THREE + _line(9, 19) + _line(9, 0) + _line(14, 8) + _line(24, 5)),
    ("3-4-3", _THREE + _line(9, 19) + _line(11, 5) + _line(21, 12) + _line(24, 0)),
    ("5-3-2", _THREE + _line(2, 19) + _line(10, 0) + _line(12, 10) + _line(23, 5)),
    ("5-4-1", _THREE + _line(2, 19) + _line(10, 5) + _line(13, 15) + _line(23, 0)),
]


def defending(board: Board, team: int) -> Scenes:
    """Return a scene for each second in which the other team has the ball, and enough is seen."""
    at = np.unique(board.at(np.arange(board.time_s[0], board.time_s[-1], _EVERY_S)))
    at = at[(board.possession[at] == 1 - team) & ~np.isnan(board.attack_x[at])]
    scenes = board.scenes(at, np.full(len(at), 1 - team))
    return scenes[scenes.is_usable]


def _outfield(scenes: Scenes) -> Array:
    """Return the outfield defenders' places (n, 11, 2), from their goal line; NaN in other slots."""
    xy = (scenes.corner[:, None] * (1, 0) - scenes.xy)[:, DEFENCE]
    return np.where(scenes.is_keeper[:, DEFENCE, None], np.nan, xy)


def line_height_m(scenes: Scenes) -> float:
    """The mean distance of the three deepest from their goal line, at moments when all but two have a place."""
    depths = np.sort(_outfield(scenes)[..., 0])
    depths = depths[~np.isnan(depths[:, A_SIDE - 4])]
    return float(depths[:, :_BACK_LINE].mean()) if len(depths) >= _FEWEST_FOR_LINE else np.nan


def _standard(xy: Array) -> Array:
    return (xy - xy.mean(-2, keepdims=True)) / (xy.std(-2, keepdims=True) + 1e-6)


def formation(scenes: Scenes) -> str | None:
    """Return the nearest of `FORMATIONS`, from moments of settled play when all ten have a place and most are seen."""
    xy = _outfield(scenes)
    is_there = ~np.isnan(xy[..., 0])
    is_settled = np.abs(scenes.ball[:, 0]) < scenes.corner[:, 0] / 2
    rows = np.flatnonzero(
        (is_there.sum(1) == A_SIDE - 1) & ((is_there & scenes.is_seen[:, DEFENCE]).sum(1) >= 7) & is_settled
    )
    if len(rows) < _FEWEST_FOR_FORMATION:
        return None
    rows = rows[spread(len(rows), _MOST)]
    shapes, misfits = _standard(xy[rows][is_there[rows]].reshape(-1, A_SIDE - 1, 2)), dict[str, float]()
    for name, places in FORMATIONS:
        costs = np.square(shapes[:, :, None] - _standard(np.array(places))).sum(-1)
        misfit = np.mean([cost[linear_sum_assignment(cost)].sum() for cost in costs])
        misfits[name] = min(misfit, misfits.get(name, np.inf))
    best, second = sorted(misfits, key=misfits.__getitem__)[:2]
    return best if misfits[second] > (1 + _MARGIN) * misfits[best] else None
