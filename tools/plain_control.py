"""Pitch control the plain way, a cell and a moment at a time: what the real one is checked and timed against."""

import math

import numpy as np

from cvkit.arrays import Array
from cvkit.insight import control
from cvkit.insight.scenes import Scenes

STEP_S = 0.04


def plain_control(scenes: Scenes, index: int) -> Array:
    """Return each player's control (22, 32, 50)."""
    slots = np.flatnonzero(control.takes_part(scenes)[index])
    starts = (scenes.xy + control.REACTION_S * scenes.velocity)[index, slots].tolist()
    rates = (control.CONTROL_RATE * np.where(scenes.is_keeper[index, slots], control.KEEPER_FACTOR, 1)).tolist()
    shares, (xs, ys) = (
        np.zeros((scenes.xy.shape[1], control.ROWS, control.COLUMNS)),
        control.cells(*scenes.corner[index]),
    )
    for row, y in enumerate(ys.tolist()):
        for column, x in enumerate(xs.tolist()):
            arrivals_s = [control.REACTION_S + math.dist(start, (x, y)) / control.TOP_SPEED for start in starts]
            shares[slots, row, column] = _cell(
                arrivals_s, rates, math.dist(scenes.ball[index], (x, y)) / control.BALL_SPEED
            )
    return shares


def _cell(arrivals_s: list[float], rates: list[float], time_s: float) -> list[float]:
    steepness, shares, loose = math.pi / (math.sqrt(3) * control.ARRIVAL_SPREAD_S), [0.0] * len(rates), 1.0
    while loose > 0.001:
        middle_s = time_s + STEP_S / 2
        now = [
            rate / (1 + math.exp(steepness * (at_s - middle_s))) for rate, at_s in zip(rates, arrivals_s, strict=True)
        ]
        total = sum(now)
        taken = -loose * math.expm1(-total * STEP_S)
        shares = [share + taken * rate / total for share, rate in zip(shares, now, strict=True)]
        loose, time_s = loose - taken, time_s + STEP_S
    return shares
