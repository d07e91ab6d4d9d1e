"""Share out a team's spells among its eleven places on the pitch.

A *lane* is one such place through a whole period. It is a best guess, where an identity has to be sure: it
says how many players are out of the picture, and where each was last and will next be seen.
"""

from bisect import bisect, insort
from itertools import groupby

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from cvkit.analysis.identity.fragments import carries_on
from cvkit.analysis.overview import NOBODY, Overview
from cvkit.analysis.spells import Spells
from cvkit.arrays import Array
from cvkit.pitch import A_SIDE

_TAKEN = -1e6
_NEWCOMER = -0.5  # how well a spell fits a lane that nobody has had, as a log likelihood ratio


def assign_lanes(seen: Overview, spells: Spells, is_known: Array) -> Array:
    """Return each spell's lane, from 0 to 21; NOBODY for a twelfth man. Spells that are `is_known` are placed first."""
    lanes, middle = np.full(len(spells), NOBODY), np.nan_to_num(seen.middle)
    starts, ends = (np.stack([each.xy, each.velocity, middle[each.at]], 1) for each in (spells.starts, spells.ends))
    for team in range(2):
        own = spells.starts.team == team
        keepers = own & spells.starts.is_keeper
        for chosen, first, count in ((keepers, 0, 1), (own & ~keepers, keepers.any(), A_SIDE - keepers.any())):
            filling = _Lanes(count, seen.time_s[spells.starts.at], seen.time_s[spells.ends.at], starts, ends)
            for known in (True, False):
                rows = np.flatnonzero(chosen & (is_known == known))
                tracks = sorted(
                    pd.Series(rows).groupby(spells.starts.id[rows]).indices.values(),
                    key=lambda some: spells.starts.at[rows[some[0]]],
                )
                for _, batch in groupby(
                    (rows[some] for some in tracks), lambda some: spells.starts.at[some[0]] // seen.frames_in(1)
                ):
                    for track, lane in filling.place(list(batch), whole_span=known):
                        lanes[track] = A_SIDE * team + first + lane
    return lanes


class _Lanes:
    def __init__(self, count: int, first_s: Array, last_s: Array, starts: Array, ends: Array) -> None:
        self._first_s, self._last_s, self._starts, self._ends = first_s, last_s, starts, ends
        self._held: list[list[int]] = [[] for _ in range(count)]  # each lane's spells, in order

    def place(self, tracks: list[Array], whole_span: bool) -> list[tuple[Array, int]]:
        """Place tracks that start together, each given as its spells. With `whole_span`, his gaps must be free too."""
        fits = np.array([self._fits(track, whole_span) for track in tracks])
        placed = [
            (tracks[row], int(lane))
            for row, lane in zip(*linear_sum_assignment(fits, maximize=True), strict=True)
            if fits[row, lane] > _TAKEN
        ]
        for track, lane in placed:
            for spell in track:
                insort(self._held[lane], spell, key=self._first_s.__getitem__)
        return placed

    def _neighbours(self, spell: int) -> Array:
        """Return the spell before this one and the spell after it (2, lanes), or NOBODY."""
        found = [(held, bisect(held, self._first_s[spell], key=self._first_s.__getitem__)) for held in self._held]
        return np.array(
            [(held[at - 1] if at else NOBODY, held[at] if at < len(held) else NOBODY) for held, at in found]
        ).T

    def _fits(self, track: Array, whole_span: bool) -> Array:
        before, after = self._neighbours(track[0])
        is_taken = (after != NOBODY) & (self._first_s[after] <= self._last_s[track[-1]]) & whole_span
        for spell in track[: 1 if whole_span else None]:
            earlier, later = self._neighbours(spell)
            is_taken |= (earlier != NOBODY) & (self._last_s[earlier] >= self._first_s[spell])
            is_taken |= (later != NOBODY) & (self._first_s[later] <= self._last_s[spell])
        a, b = (
            np.array([before, np.full_like(before, track[-1]), before]),
            np.array([np.full_like(before, track[0]), later, later]),
        )
        links = (
            carries_on(self._ends[a], self._starts[b], self._first_s[b] - self._last_s[a])
            * (a != NOBODY)
            * (b != NOBODY)
        )
        is_empty = (before == NOBODY) & (later == NOBODY)
        return np.where(is_taken, _TAKEN, np.where(is_empty, _NEWCOMER, (1, 1, -1) @ links))
