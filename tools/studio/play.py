"""Simulate open play: two teams in formation, pressing, passing, and a referee."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from cvkit.arrays import Array
from cvkit.pitch import BALL_RADIUS_M, Pitch

HZ = 25
TEAMS = np.array([0] * 11 + [1] * 11 + [-1])  # team 0 attacks toward +x
ROLES = (["goalkeeper"] + ["player"] * 10) * 2 + ["referee"]

_FORMATION = np.array(
    [(-48, 0), (-17, -22), (-20, -8), (-20, 8), (-17, 22), (-7, 0), (0, -13), (0, 13), (12, -21), (15, 0), (12, 21)]
)
_HOME = np.r_[_FORMATION, -_FORMATION, [(0, 8)]].astype(float)
_KEEPERS = [0, 11]
_TOP_SPEED, _TOP_ACCELERATION = 7.5, 4.5
_GRAVITY = 9.81


@dataclass
class Play:
    people: Array  # (ticks, 23, 2)
    ball: Array  # (ticks, 3)

    def __post_init__(self) -> None:
        self.velocity = np.gradient(self.people, axis=0) * HZ
        speed = np.linalg.norm(self.velocity, axis=-1)
        self.stride = np.cumsum(2 * np.pi * (0.8 + 0.17 * speed) / HZ, axis=0) + np.arange(len(TEAMS))
        to_ball = self.ball[:, None, :2] - self.people
        heading = self.velocity + 0.6 * to_ball / (np.linalg.norm(to_ball, axis=-1, keepdims=True) + 1)
        self.heading = gaussian_filter1d(heading, 4, axis=0)
        self.focus = gaussian_filter1d(self.ball[:, :2], 0.9 * HZ, axis=0)  # where a cameraman would aim


def at(series: Array, time_s: float) -> Array:
    tick, part = divmod(time_s * HZ, 1)
    return series[int(tick)] * (1 - part) + series[int(tick) + 1] * part


def simulate(seconds: float, rng: np.random.Generator) -> Play:
    ticks = int(seconds * HZ) + 2
    wander = gaussian_filter1d(rng.normal(size=(ticks, len(TEAMS), 2)), 1.6 * HZ, axis=0, mode="wrap") * 42
    wander[:, _KEEPERS] *= 0.2
    ball = np.r_[rng.uniform((-30, -20), (30, 20)), BALL_RADIUS_M]
    people, velocity = _shape(ball) + wander[0], np.zeros_like(_HOME)
    holder = int(rng.choice([6, 7, 17, 18]))
    people[holder] = ball[:2]
    flight: list[Array] = []
    hold_ticks, record = HZ, []
    for tick in range(ticks):
        goal = np.array([52.5 * (1 - 2 * TEAMS[holder]), 0])
        wanted = (_shape(ball) + wander[tick] - people) * 0.45
        landing = flight[-1][:2] if flight else ball[:2]
        opponents = np.flatnonzero((1 - TEAMS[holder] == TEAMS) & (np.arange(len(TEAMS)) % 11 > 0))
        presser = opponents[np.linalg.norm(people[opponents] - landing, axis=1).argmin()]
        wanted[presser] = (landing + 2 * _unit(goal - landing) - people[presser]) * 0.9
        if flight:
            wanted[holder] = (landing - people[holder]) * HZ / max(len(flight), 6)
            ball = flight.pop(0)
        else:
            wanted[holder] = _unit(goal - people[holder] + 3 * wander[tick, holder]) * (
                1.0 if holder in _KEEPERS else 4
            )
            touch = people[holder] + _unit(velocity[holder]) * (0.85 + 0.3 * np.sin(tick / 3))
            ball = np.r_[ball[:2] + 0.3 * (touch - ball[:2]), BALL_RADIUS_M]
            if (hold_ticks := hold_ticks - 1) <= 0:
                holder, flight = _kick(holder, ball, people, velocity, goal, rng)
                hold_ticks = int(rng.uniform(0.4, 2.4) * HZ)
        apart = people[:, None] - people
        wanted += (apart * 3 * np.exp(-np.sum(apart**2, -1, keepdims=True) / 1.5)).sum(1)
        wanted -= 3 * (people - people.clip(1.5 - Pitch().corner, Pitch().corner - 1.5))
        velocity = velocity + _capped((_capped(wanted, _TOP_SPEED) - velocity) * 3, _TOP_ACCELERATION) / HZ
        people = people + velocity / HZ
        record.append((people, ball))
    return Play(*(np.array(series) for series in zip(*record, strict=True)))


def _shape(ball: Array) -> Array:
    """Return where everyone belongs while the ball is here."""
    places = _HOME + ball[:2] * (0.62, 0.3)
    places[_KEEPERS] = _HOME[_KEEPERS] + ball[:2] * (0.08, 0.08)
    return places


def _kick(
    holder: int, ball: Array, people: Array, velocity: Array, goal: Array, rng: np.random.Generator
) -> tuple[int, list[Array]]:
    """Return who gets the ball next, and its path to him."""
    distance = np.linalg.norm(people - ball[:2], axis=1)
    forward = (people[:, 0] - ball[0]) * np.sign(goal[0])
    chances = np.exp(-np.abs(distance - 15) / 8 + forward / 18) * np.where(TEAMS[holder] == TEAMS, 1, 0.12)
    chances[[holder, -1]] = 0
    shoots = np.linalg.norm(goal - ball[:2]) < 20
    receiver = _KEEPERS[1 - TEAMS[holder]] if shoots else int(rng.choice(len(TEAMS), p=chances / chances.sum()))
    lofted = not shoots and distance[receiver] > 22
    duration_s = 0.35 + distance[receiver] / (26 if shoots else 17)
    target = people[receiver] + 0.5 * velocity[receiver] * min(duration_s, 1)
    part = np.linspace(0, 1, int(duration_s * HZ) + 1)[1:, None]
    along = part if lofted else part * (1.3 - 0.3 * part)  # grass slows it
    height = lofted * _GRAVITY * duration_s**2 / 2 * part * (1 - part)
    return receiver, list(np.c_[ball[:2] + along * (target - ball[:2]), BALL_RADIUS_M + height])


def _unit(vector: Array) -> Array:
    return vector / (np.linalg.norm(vector) + 1e-6)


def _capped(vectors: Array, most: float) -> Array:
    return vectors * most / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), most)
