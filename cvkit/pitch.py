"""The pitch and its markings, in metres from the centre spot: +x to the right, +y away from the camera."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cvkit.arrays import Array

CIRCLE_RADIUS_M = 9.15
PENALTY_SPOT_M = 11.0
PENALTY_AREA_M = (16.5, 20.16)  # depth and half-width
GOAL_AREA_M = (5.5, 9.16)
GOAL_M = (3.66, 2.44)  # half-width and height
PERSON_M = 1.8
BALL_RADIUS_M = 0.11
A_SIDE = 11
GRAVITY = 9.81
MARKING_COUNT = 20
STEP_M = 0.25  # between the points of a marking


@dataclass(frozen=True)
class Pitch:
    length_m: float = 105.0
    width_m: float = 68.0

    @property
    def corner(self) -> Array:
        return np.array([self.length_m, self.width_m]) / 2

    @property
    def spots(self) -> Array:
        """The centre spot and the two penalty spots, (3, 2)."""
        x = self.length_m / 2 - PENALTY_SPOT_M
        return np.array([[0, 0], [-x, 0], [x, 0]])

    @cached_property
    def markings(self) -> list[Array]:
        """Each painted line as (n, 2) points. The pitch network's classes follow this order."""
        x, y = self.corner
        reach = np.arccos((PENALTY_AREA_M[0] - PENALTY_SPOT_M) / CIRCLE_RADIUS_M)
        end = [_straight((x, -y), (x, y)), _arc(np.pi - reach, np.pi + reach) + self.spots[2]]
        for depth, half in (PENALTY_AREA_M, GOAL_AREA_M):
            end.append(_straight((x - depth, -half), (x - depth, half)))
            end += [_straight((x - depth, side), (x, side)) for side in (-half, half)]
        touchlines = [_straight((-x, side), (x, side)) for side in (-y, y)]
        return [_straight((0, -y), (0, y)), _arc(0, 2 * np.pi), *touchlines, *(line * (-1, 1) for line in end), *end]

    @cached_property
    def paint(self) -> tuple[Array, Array, Array]:
        """Every marking's points together (n, 2), their unit tangents (n, 2) and their marking (n,)."""
        tangents = np.concatenate([np.gradient(line, axis=0) for line in self.markings])
        kinds = np.repeat(np.arange(MARKING_COUNT), [len(line) for line in self.markings])
        return np.concatenate(self.markings), tangents / np.linalg.norm(tangents, axis=1, keepdims=True), kinds

    def outside_m(self, points: Array) -> Array:
        """How far each point (..., 2) is beyond the lines; negative inside them."""
        return (np.abs(points) - self.corner).max(-1)


def _straight(start: tuple[float, float], end: tuple[float, float]) -> Array:
    return np.linspace(start, end, round(np.hypot(*np.subtract(start, end)) / STEP_M) + 1)


def _arc(first: float, last: float) -> Array:
    angles = np.linspace(first, last, round((last - first) * CIRCLE_RADIUS_M / STEP_M) + 1)
    return CIRCLE_RADIUS_M * np.c_[np.cos(angles), np.sin(angles)]
