"""Potential pitch control (Spearman 2018): who would get the ball, were it sent to each place."""

from functools import cache

import numpy as np

from cvkit.arrays import Array
from cvkit.insight.scenes import ATTACK, SLOTS, Scenes

COLUMNS, ROWS = 50, 32
TOP_SPEED, REACTION_S, ARRIVAL_SPREAD_S = 5.0, 0.7, 0.45
CONTROL_RATE, KEEPER_FACTOR = 4.3, 3.0  # per second; he can use his hands
BALL_SPEED = 15.0
ONSIDE_WITHIN_M = 0.2

_STEEPNESS = float(np.pi / (np.sqrt(3) * ARRIVAL_SPREAD_S))  # of the logistic curve that has this spread
_NODES, _WEIGHTS = np.polynomial.laguerre.laggauss(4)


@cache
def cells(half_length_m: float, half_width_m: float) -> tuple[Array, Array]:
    """Return the middles of the grid's columns (50,) and of its rows (32,)."""
    x, y = (np.arange(1 - count, count, 2, dtype=np.float32) / count for count in (COLUMNS, ROWS))
    return x * np.float32(half_length_m), y * np.float32(half_width_m)


def takes_part(scenes: Scenes) -> Array:
    """Mark (n, 22) all but the attackers who are offside."""
    is_in = scenes.is_present
    is_in[:, ATTACK] &= ~(scenes.xy[:, ATTACK, 0] > scenes.offside_x[:, None] + ONSIDE_WITHIN_M)
    return is_in


def player_control(scenes: Scenes, index: int, is_in: Array) -> Array:
    """Return each player's chance (22, 32, 50) of being the one to control it, in one scene. `is_in` is (22,).

    Once the ball is there, he takes it at his rate times the chance that he has arrived. So his share is the
    mean of his part of the summed rates, over an exponential draw of their integral. Four Gauss-Laguerre nodes
    give that mean, where stepping through time takes hundreds of steps.
    """
    x, y = cells(*scenes.corner[index])

    def distances(places: Array) -> Array:
        squares = (y - places[:, 1:])[:, :, None] ** 2 + ((x - places[:, :1]) ** 2)[:, None]
        return np.sqrt(squares).reshape(len(places), -1)

    starts = (scenes.xy[index] + REACTION_S * scenes.velocity[index])[is_in].astype(np.float32)
    rates = (CONTROL_RATE * np.where(scenes.is_keeper[index, is_in], KEEPER_FACTOR, 1)).astype(np.float32)
    # Times are in units of the logistic curve, from when the ball and somebody are both at each cell.
    late = distances(starts) * (_STEEPNESS / TOP_SPEED)
    ball = distances(scenes.ball[index, None])[0] * (_STEEPNESS / BALL_SPEED) - REACTION_S * _STEEPNESS
    both = np.maximum(late.min(0), ball)
    odds, growth = np.exp((both - late).clip(-30, 30)), np.exp(np.maximum(ball - both, -10))
    shares, arrived = np.zeros_like(odds), np.empty_like(odds)
    for step, weight in zip([*np.diff(_NODES, prepend=0).tolist(), 0], [0, *_WEIGHTS.tolist()], strict=True):
        np.divide(odds, np.add(odds, 1 / growth, out=arrived), out=arrived)
        rate = rates @ arrived
        if weight:
            shares += arrived * (weight / rate)
        # The summed rate is close to one logistic curve, whose integral can be solved for the time of the next node.
        level = rates @ np.square(arrived, out=arrived) / rate
        growth = growth * (1 + np.expm1(step * _STEEPNESS * level / rate) / level)
    control = np.zeros((SLOTS, ROWS * COLUMNS), np.float32)
    control[is_in] = shares * rates[:, None]
    return control.reshape(SLOTS, ROWS, COLUMNS)
