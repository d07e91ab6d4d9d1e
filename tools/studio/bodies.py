"""Move 22 players and a referee, a tick at a time: each keeps his place in a formation unless he is sent elsewhere."""

from collections.abc import Mapping

import numpy as np
from scipy.ndimage import gaussian_filter1d

from cvkit.arrays import Array
from cvkit.pitch import BALL_RADIUS_M, Pitch
from tools.studio.play import HZ, KEEPERS, TEAMS

CORNER = Pitch().corner
_BACK_FOUR = [(-48, 0), (-16, -22), (-19, -8), (-19, 8), (-16, 22)]
_FORMATIONS = np.array([
    [*_BACK_FOUR, (-8, 0), (-1, -12), (-1, 12), (10, -21), (13, 0), (10, 21)],
    [*_BACK_FOUR, (-2, -21), (-5, -7), (-5, 7), (-2, 21), (12, -6), (10, 6)],
    [(-48, 0), (-18, -13), (-20, 0), (-18, 13), (-6, -25), (-8, 0), (-2, -10), (-2, 10), (-6, 25), (12, -7), (12, 7)],
])  # fmt: skip
_TOP_SPEED, _TOP_ACCELERATION = 7.5, 4.5
_WANDER = ((1.6, 2.6), (12, 4.0))  # for how many seconds, and by how many metres
_WANDER_TICKS = 600 * HZ  # then it repeats


class Bodies:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng, self.attack = rng, np.array([1, -1])  # the way that each team plays
        self._home = np.r_[np.concatenate(rng.choice(_FORMATIONS, 2)), [(0, 8)]] + rng.normal(0, 1.5, (len(TEAMS), 2))
        self._follow = rng.uniform((0.55, 0.22), (0.7, 0.38))
        self._wander = np.sum([self._noise(seconds) * metres for seconds, metres in _WANDER], 0)
        self._wander[:, KEEPERS] *= 0.2
        self.ball = np.r_[rng.uniform((-30, -20), (30, 20)), BALL_RADIUS_M]
        self.team_on_ball, self._on_ball = 0, np.full(len(TEAMS), 0.5)
        self.fallen, self.wearer = np.zeros(len(TEAMS)), np.arange(len(TEAMS))
        self.record: list[tuple[Array, ...]] = []
        self.people = self.shape(self.ball)
        self.velocity = np.zeros_like(self.people)

    def _noise(self, seconds: float) -> Array:
        coarse = gaussian_filter1d(
            self.rng.normal(size=(_WANDER_TICKS // 10, len(TEAMS), 2)), seconds * HZ / 10, 0, mode="wrap"
        )
        return coarse.repeat(10, 0) / coarse.std()

    @property
    def time_s(self) -> float:
        return len(self.record) / HZ

    @property
    def ways(self) -> Array:
        """The way that each person plays, (23, 1)."""
        return self.attack[TEAMS.clip(0), None]

    def shape(self, ball: Array) -> Array:
        """Return where everyone belongs while the ball is here. A team spreads out when it has the ball."""
        on_ball = self._on_ball[:, None]
        places = (self._home * (0.8 + 0.35 * on_ball) + (8, 0) * (on_ball - 0.4)) * self.ways + ball[:2] * self._follow
        places[KEEPERS] = (self._home * self.ways)[KEEPERS] + ball[:2] * 0.09
        places += self._wander[len(self.record) % _WANDER_TICKS]
        for team, way in enumerate(self.attack):  # attackers keep onside
            line = max(np.sort(places[1 - team == TEAMS, 0] * way)[-2], ball[0] * way, 0)
            places[team == TEAMS, 0] = way * np.minimum(places[team == TEAMS, 0] * way, line - 1)
        return places.clip(2 - CORNER, CORNER - 2)

    def in_own_halves(self) -> Array:
        places = (self._home * (0.62, 1) - (10, 0)) * self.ways
        places[KEEPERS] = (self._home * self.ways)[KEEPERS]
        return places * np.maximum(1, 10.5 / np.linalg.norm(places, axis=1, keepdims=True))

    def tick(self, sent: Mapping[int, Array], places: Array | None = None, pace: float = _TOP_SPEED) -> None:
        """`sent` gives the velocity that some want. The rest make for their `places`, no faster than `pace`."""
        self._on_ball += ((self.team_on_ball == TEAMS) - self._on_ball) / (2.5 * HZ)
        wanted = capped(((self.shape(self.ball) if places is None else places) - self.people) * 0.45, pace)
        apart = self.people[:, None] - self.people
        wanted += (apart * 3 * np.exp(-np.sum(apart**2, -1, keepdims=True) / 1.5)).sum(1)
        for person, velocity in sent.items():
            wanted[person] = velocity
        wanted = capped(wanted, _TOP_SPEED) * (1 - self.fallen[:, None])
        self.velocity = self.velocity + capped((wanted - self.velocity) * 4, _TOP_ACCELERATION) / HZ
        self.people = self.people + self.velocity / HZ
        self.record.append((self.people, self.ball, self.fallen.copy(), self.wearer.copy()))

    def nearest(self, team: int, place: Array, but: int = -1) -> int:
        """Return the team's nearest outfield player."""
        distances = np.linalg.norm(self.people - place[:2], axis=1) + 1e3 * (team != TEAMS)
        distances[[*KEEPERS, but]] = np.inf
        return int(distances.argmin())


def unit(vector: Array) -> Array:
    return vector / (np.linalg.norm(vector) + 1e-6)


def capped(vectors: Array, most: float) -> Array:
    return vectors * most / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), most)
