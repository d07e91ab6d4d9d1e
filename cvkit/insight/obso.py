"""Off-ball scoring opportunity (Spearman 2018), with the shot-blocking score model of Teranishi et al. (2022)."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from cvkit.arrays import Array, ranks
from cvkit.insight.control import COLUMNS, ROWS, cells, player_control, takes_part
from cvkit.insight.scenes import ATTACK, DEFENCE, SLOTS, Scenes
from cvkit.nets.runtime import TableModel
from cvkit.pitch import A_SIDE, GOAL_M

OPEN_RAY, RAYS_PER_GOAL = 1.1, 150
BLOCK_VARIANCE = 0.5  # at no distance; it grows by 1 for each metre
KEEPER_BLOCKS = 2


@dataclass(frozen=True)
class _Rays:
    """One for each degree of the goal's angle, from every cell."""

    counts: Array  # (cells,)
    degrees: Array  # (cells,): what each of its rays stands for, since few angles are whole
    normals: Array  # (3, rays): a place's distance from each ray is (x, y, 1) times this


@cache
def _rays(half_length_m: float, half_width_m: float) -> _Rays:
    x, y = (each.ravel().astype(float) for each in np.meshgrid(*cells(half_length_m, half_width_m)))
    right, left = (np.arctan2(post - y, half_length_m - x) for post in (-GOAL_M[0], GOAL_M[0]))
    counts = np.maximum(np.degrees(left - right).round().astype(int), 1)
    apart = (left - right) / counts
    heading = right.repeat(counts) + (ranks(counts) + 0.5) * apart.repeat(counts)
    across, along = -np.sin(heading), np.cos(heading)
    normals = np.array([across, along, -across * x.repeat(counts) - along * y.repeat(counts)], np.float32)
    return _Rays(counts, np.degrees(apart), normals)


def score_model(scenes: Scenes, index: int) -> Array:
    """Return the worth (32, 50) of a shot from each cell, given the defenders who are nearer the goal line."""
    rays, (x, y) = _rays(*scenes.corner[index]), cells(*scenes.corner[index])
    is_there = ~np.isnan(scenes.xy[index, DEFENCE, 0])
    xy, is_keeper = scenes.xy[index, DEFENCE][is_there].astype(np.float32), scenes.is_keeper[index, DEFENCE][is_there]
    ahead, aside = (xy[:, :1] - x)[:, None], (xy[:, 1:] - y)[..., None]
    variance = BLOCK_VARIANCE + np.sqrt(ahead**2 + aside**2)
    height = (
        (ahead > 0)
        * np.where(is_keeper, KEEPER_BLOCKS, 1).astype(np.float32)[:, None, None]
        / np.sqrt(2 * np.pi * variance)
    )
    height, variance = (each.reshape(-1, ROWS * COLUMNS).repeat(rays.counts, 1) for each in (height, variance))
    off_m = np.c_[xy, np.ones(len(xy), np.float32)] @ rays.normals
    block = (height * np.exp(np.maximum(off_m**2 / (-2 * variance), -30))).sum(0)
    opening = np.add.reduceat(np.maximum(OPEN_RAY - block, 0), np.cumsum(rays.counts) - rays.counts)
    return np.minimum(opening * rays.degrees / RAYS_PER_GOAL, 1).reshape(ROWS, COLUMNS)


def squares_from_ball(scenes: Scenes, index: int) -> Array:
    (x, y), ball = cells(*scenes.corner[index]), scenes.ball[index]
    return (x - ball[0]) ** 2 + ((y - ball[1]) ** 2)[:, None]


@dataclass
class Opportunity:
    """One scene's maps (32, 50), and each attacker's OBSO (11,)."""

    control: Array  # the attack's
    transition: Array
    score: Array
    players: Array


class ObsoModel:
    def __init__(self, weights: Path | None = None) -> None:
        self.model = TableModel("obso", weights)

    @cached_property
    def width_m(self) -> float:
        """That of the Gaussian around the ball."""
        return float(self.model.predict(np.ones((1, 1)))[0].item())

    def __call__(self, scenes: Scenes, index: int, is_in: Array) -> Opportunity:
        shares, score = player_control(scenes, index, is_in)[ATTACK], score_model(scenes, index)
        control = shares.sum(0)
        transition = np.exp(squares_from_ball(scenes, index) / (-2 * self.width_m**2)) * control
        transition /= max(transition.sum(), 1e-30)
        return Opportunity(control, transition, score, shares.reshape(A_SIDE, -1) @ (transition * score).ravel())

    def players(self, scenes: Scenes, onside: Array | None = None) -> Array:
        """Return each attacker's OBSO (n, 11); NaN for an empty slot, and throughout a scene that shows too little.

        `onside` gives a slot in each scene, or -1, that takes part wherever he stands.
        """
        is_in, values = takes_part(scenes), np.full((len(scenes), A_SIDE), np.nan)
        if onside is not None:
            is_in |= scenes.is_present & (np.arange(SLOTS) == onside[:, None])
        for index in np.flatnonzero(scenes.is_usable).tolist():
            values[index] = self(scenes, index, is_in[index]).players
        return np.where(scenes.is_present[:, ATTACK], values, np.nan)
