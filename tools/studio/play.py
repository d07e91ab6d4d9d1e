"""The record of a simulated match: where everyone was at each tick, and what happened."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from cvkit.arrays import Array

HZ = 25
TEAMS = np.array([0] * 11 + [1] * 11 + [-1])  # of each place in the line-ups; team 0 starts toward +x
ROLES = np.array((["goalkeeper"] + ["player"] * 10) * 2 + ["referee"])
KEEPERS = [0, 11]
SUBSTITUTES = (23, 24)  # the people who may come on, one for each team
BALL = 25  # its track id


class Stoppage(NamedTuple):
    cause: str
    start_s: float
    end_s: float  # the restart


@dataclass
class Play:
    people: Array  # (ticks, 23, 2)
    ball: Array  # (ticks, 3)
    fallen: Array  # (ticks, 23): from 0, on his feet, to 1
    wearer: Array  # (ticks, 23): who has each place
    events: list[dict[str, Any]] = field(default_factory=list)
    stoppages: list[Stoppage] = field(default_factory=list)
    periods: list[tuple[float, float]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.velocity = np.gradient(self.people, axis=0) * HZ
        speed = np.linalg.norm(self.velocity, axis=-1)
        self.stride = np.cumsum(2 * np.pi * (0.8 + 0.17 * speed) / HZ, axis=0) + np.arange(len(TEAMS))
        to_ball = self.ball[:, None, :2] - self.people
        heading = self.velocity.clip(-9, 9) + 0.6 * to_ball / (np.linalg.norm(to_ball, axis=-1, keepdims=True) + 1)
        self.heading = gaussian_filter1d(heading, 4, axis=0)
        self.focus = gaussian_filter1d(self.ball[:, :2], 0.9 * HZ, axis=0)  # where a cameraman would aim

    def tracking(self) -> pd.DataFrame:
        """Return a bare tracking table of everyone, all the time."""
        ticks = len(self.ball)
        frame = np.arange(ticks).repeat(len(TEAMS) + 1)
        places = np.concatenate(
            [np.pad(self.people, ((0, 0), (0, 0), (0, 1)), constant_values=np.nan), self.ball[:, None]], 1
        )
        columns = {
            **{"frame": frame, "time_s": frame / HZ, "track_id": np.c_[self.wearer, np.full(ticks, BALL)].ravel()},
            "role": np.tile([*ROLES, "ball"], ticks),
            "team": np.tile(np.r_[np.where(TEAMS < 0, np.nan, TEAMS), np.nan], ticks),
        }
        return pd.DataFrame(columns | dict(zip("xyz", places.reshape(-1, 3).T, strict=True)))


def at(series: Array, time_s: float) -> Array:
    tick, part = divmod(time_s * HZ, 1)
    return series[int(tick)] * (1 - part) + series[int(tick) + 1] * part
