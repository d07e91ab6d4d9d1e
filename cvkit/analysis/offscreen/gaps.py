"""The times at which a lane's player is not seen, and what is known that bears on where he is."""

from dataclasses import dataclass

import numpy as np

from cvkit.analysis.overview import NOBODY, Overview, Players
from cvkit.analysis.spells import Spells
from cvkit.arrays import Array, Rows, group_means, norms

FEATURES = 78
_NEVER_S = 1e4  # since he was seen, or until he is, if he never was or will be
_SCALE_S = 6.0


@dataclass
class Gaps(Rows):
    """Each lies between two spells. One at the start or the end of a period has the same row at both ends."""

    lane: Array
    first: Array  # indices in the frames
    last: Array
    left: Players  # where he was last seen
    back: Players  # where he is next seen
    habit: Array  # (n, 2): his usual offset from the middle of his team


class Context:
    """What the rest of the picture does, in every frame. It is filled in where nothing is seen."""

    def __init__(self, seen: Overview, attack_x: int) -> None:
        self.seen, self.attack_x = seen, attack_x
        # A camera shows more of the far side. Going by that, and not by the axis, makes a mirror change nothing.
        self.far_y = -1 if seen.players.xy[:, 1].sum(dtype=float) < 0 else 1
        steps = np.nan_to_num([seen.mean(seen.players.velocity, seen.outfield(team)) for team in range(2)])
        self.drift = np.cumsum(steps * seen.step_s, 1)
        self.centres = np.array([self._filled(centre, 1.5) for centre in seen.centres])
        self.reach = np.array([self._filled(reach, 1) for reach in seen.reach])
        ball = np.where(np.isnan(seen.smoothed(seen.ball, 4)), seen.middle, seen.ball)
        self.ball, self.slow_ball = self._filled(ball, 2.5), self._filled(ball, 9)
        apart = norms(seen.players.xy - seen.ball[seen.players.at])
        near = [seen.tally((apart < 2.5) & (seen.players.team == team)) for team in range(2)]
        self.on_ball = np.nan_to_num(seen.smoothed(np.where(near[0] + near[1], np.sign(near[0] - near[1]), np.nan), 7))
        self.counts = np.array([seen.smoothed(seen.tally(seen.outfield(team)).astype(float), 1) for team in range(2)])
        self.pace = self._filled(seen.pace[:, None], 3)[:, 0]

    def _filled(self, series: Array, seconds: float) -> Array:
        if not (known := ~np.isnan(series[:, 0])).any():
            return np.zeros_like(series)
        time_s = self.seen.time_s
        return self.seen.smoothed(
            np.column_stack([np.interp(time_s, time_s[known], each[known]) for each in series.T]), seconds
        )


def find_gaps(context: Context, spells: Spells, lanes: Array) -> Gaps:
    seen, order = context.seen, np.lexsort((spells.starts.at, lanes))
    order = order[lanes[order] != NOBODY]
    is_first, is_last = np.diff(lanes[order], prepend=-9) != 0, np.diff(lanes[order], append=-9) != 0
    # In this list of ends, spell i starts at i and stops at i + len(spells).
    ends = Players.concatenate([spells.starts, spells.ends])
    stops = order + len(spells)
    left, back = np.r_[order[is_first], stops], np.r_[order[is_first], np.where(is_last, stops, np.roll(order, -1))]
    first = np.r_[np.zeros(is_first.sum(), int), ends.at[stops] + 1]
    last = np.r_[ends.at[order[is_first]] - 1, np.where(is_last, len(seen), ends.at[np.roll(order, -1)]) - 1]
    players, lane = seen.players, lanes[left % max(len(spells), 1)]
    offsets = players.xy - context.centres[players.team.clip(0), players.at]
    habits = group_means(lanes[spells.of_row] + 1, offsets, lanes.max(initial=0) + 2)[lane + 1]
    return Gaps(lane, first, last, ends[left], ends[back], habits)[first <= last]


class Moments:
    """Frames `at`, each within its own row of `gaps`."""

    def __init__(self, context: Context, gaps: Gaps, at: Array) -> None:
        self.context, self.gaps, self.at = context, gaps, at
        time_s = context.seen.time_s
        self.since_s = np.where(gaps.left.at < at, time_s[at] - time_s[gaps.left.at], _NEVER_S)[:, None]
        self.until_s = np.where(gaps.back.at > at, time_s[gaps.back.at] - time_s[at], _NEVER_S)[:, None]
        self.share = self.since_s / (self.since_s + self.until_s)
        self.straight = gaps.left.xy + self.share * (gaps.back.xy - gaps.left.xy)
        # How far he can have strayed from that line. The network's outputs are in this unit.
        self.scale_m = _SCALE_S * np.tanh(self.since_s * (1 - self.share) / _SCALE_S)
        self.team = gaps.left.team
        self.turn = np.c_[
            context.attack_x * (1 - 2 * self.team), np.full(len(at), context.far_y)
        ]  # so that he attacks +x

    def bulge(self, series: Array, team: Array | None = None) -> Array:
        """Return how far a series is from its own straight line across the gap."""
        left, now, back = (
            series[at] if team is None else series[team, at] for at in (self.gaps.left.at, self.at, self.gaps.back.at)
        )
        return now - left - self.share * (back - left)

    def team_drift(self) -> Array:
        """The rule to beat: he moves by half of his team-mates' movement, and otherwise in a straight line."""
        return self.straight + 0.5 * self.bulge(self.context.drift, self.team)

    def features(self) -> Array:
        """Return (n, FEATURES), for training and for use alike."""
        context, gaps, at, team, here = self.context, self.gaps, self.at, self.team, self.straight
        since_s, until_s, left, back = self.since_s, self.until_s, gaps.left, gaps.back
        chord = (back.xy - left.xy) / (since_s + until_s)
        bulges = [self.bulge(series, side) for series in (context.drift, context.centres) for side in (team, 1 - team)]
        bulges += [self.bulge(context.ball), self.bulge(context.slow_ball)]
        lagging = [
            context.ball[(at + sign * context.seen.frames_in(3)).clip(0, len(context.seen) - 1)] for sign in (-1, 1)
        ]
        runs = [
            sign * (end.velocity - chord) * np.exp(-seconds / memory_s) * np.minimum(seconds, 20) * weight
            for sign, end, seconds, weight in ((1, left, since_s, 1 - self.share), (-1, back, until_s, self.share))
            for memory_s in (2, 7)
        ]
        centre, other = context.centres[team, at], context.centres[1 - team, at]
        places = [here, gaps.habit, centre + gaps.habit - here, other - centre, back.xy - left.xy]
        places += [ball - here for ball in (context.ball[at], context.slow_ball[at], *lagging)]
        places += [end.xy - context.centres[team, end.at] for end in (left, back)]
        vectors = [*(each / (2 * self.scale_m + 1) for each in bulges + runs), *(each / 20 for each in places)]
        vectors += [bulges[0] / 15, bulges[5] / 20, left.velocity / 3, back.velocity / 3]
        lines = [
            np.sort((context.reach[side, at] - here[:, :1]) * self.turn[:, :1], 1) / 20 for side in (team, 1 - team)
        ]
        line_bulges = [self.bulge(context.reach, side) * self.turn[:, :1] / 15 for side in (team, 1 - team)]
        line_bulges = [np.where(self.turn[:, :1] > 0, each, each[:, ::-1]) for each in line_bulges]
        times = [np.exp(-seconds / memory_s) for seconds in (since_s, until_s) for memory_s in (2, 8, 40)]
        sides = 1 - 2 * team
        others = [
            *(self.share, self.scale_m / _SCALE_S, since_s == _NEVER_S, until_s == _NEVER_S, left.is_keeper),
            *(context.counts[team, at] / 5, context.counts[1 - team, at] / 5, context.pace[at] / 2),
            *(context.on_ball[each] * sides for each in (left.at, at, back.at)),
            *(context.pace[end.at] / 2 for end in (left, back)),
            np.abs(context.slow_ball[at, 0]) / 30,
        ]
        columns = np.column_stack([*(each * self.turn for each in vectors), *lines, *line_bulges, *times, *others])
        return columns.clip(-5, 5).astype(np.float32)
