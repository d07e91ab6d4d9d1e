"""Who has the ball: whoever is next to it when it changes course, or while it moves as he does."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d

from cvkit.analysis.overview import NOBODY, Overview
from cvkit.arrays import Array, norms

_WINDOW_S = 0.2  # for the ball's velocity, before a frame and after it
_JOLT = 2.8  # m/s; grass and air take less than this from a ball in that time
_REACH_M, _AT_FEET_M, _HIGHEST_M = 2.0, 1.3, 2.8
_WITH_HIM = 3.5  # m/s
_KEEPS_IT_M = 0.5  # in a duel, the other man must be this much nearer to have won it
_LONGEST_TOUCH_S = 3.0  # between two touches of one dribble
_BRIEFEST_S = 0.25  # of a hold in which the ball never changes course


@dataclass
class Hold:
    id: int
    team: int
    is_keeper: bool
    first: int  # indices in the frames
    last: int


class Touches:
    def __init__(self, seen: Overview) -> None:
        self.seen, ball, width = seen, seen.ball, seen.frames_in(_WINDOW_S)
        padded = np.pad(ball, ((width, width), (0, 0)), constant_values=np.nan)
        self.before, self.after = np.diff([padded[: -2 * width], ball, padded[2 * width :]], axis=0) / (
            width * seen.step_s
        )
        apart = norms(seen.players.xy - ball[seen.players.at])
        rows = np.flatnonzero((apart < _REACH_M + _KEEPS_IT_M) & (seen.players.team != NOBODY))
        rows = rows[np.lexsort((apart[rows], seen.players.at[rows]))]
        self.near, self.apart = seen.players[rows], apart[rows]  # the nearest first, in each frame

        at = self.near.at
        jolt = np.nan_to_num(norms(self.after - self.before) - 0.1 * norms(self.before))
        is_struck = (jolt > _JOLT) & (jolt == maximum_filter1d(jolt, 2 * width + 1))
        with_him = (
            np.fmax(*(norms(velocity[at] - self.near.velocity) for velocity in (self.before, self.after))) < _WITH_HIM
        )
        # The ball is often hidden at someone's feet, so it appears or vanishes there.
        is_hidden = np.pad(np.isnan(ball[:, 0]) & (seen.count > 0), 1)
        self.is_firm = (is_struck | is_hidden[:-2] | is_hidden[2:])[at]
        self.is_touch = (self.apart < np.where(self.is_firm, _REACH_M, _AT_FEET_M * with_him)) & ~(
            seen.ball_z[at] > _HIGHEST_M
        )

    def holds(self, is_live: Array) -> list[Hold]:
        holds: list[Hold] = []
        firm: list[bool] = []
        ids, teams, keepers, apart, touch = (
            each.tolist() for each in (self.near.id, self.near.team, self.near.is_keeper, self.apart, self.is_touch)
        )
        frames = np.unique(self.near.at[self.is_touch & is_live[self.near.at]])
        stopped, time_s = np.cumsum(~is_live | (self.seen.count == 0)), self.seen.time_s
        for at, first, stop in zip(
            frames.tolist(), *np.searchsorted(self.near.at, (frames, frames + 1)).tolist(), strict=True
        ):
            row = next(row for row in range(first, stop) if touch[row])
            last = holds[-1] if holds else None
            if last and time_s[at] - time_s[last.last] < _LONGEST_TOUCH_S and stopped[at] == stopped[last.last]:
                his = next((each for each in range(first, stop) if ids[each] == last.id), None)
                if his is not None and apart[his] < max(apart[row] + _KEEPS_IT_M, _AT_FEET_M - 0.2):
                    last.last, firm[-1] = at, firm[-1] or self.is_firm[row]
                    continue
            holds.append(Hold(ids[row], teams[row], keepers[row], at, at))
            firm.append(self.is_firm[row])
        real = [
            hold for hold, is_firm in zip(holds, firm, strict=True) if is_firm or self._lasts_s(hold) >= _BRIEFEST_S
        ]
        return self._without_challenges(real, stopped)

    def _lasts_s(self, hold: Hold) -> float:
        return float(self.seen.time_s[hold.last] - self.seen.time_s[hold.first])

    def _without_challenges(self, holds: list[Hold], stopped: Array) -> list[Hold]:
        """An opponent who is nearest for a moment, or just as the ball is kicked past him, never had it."""
        kept: list[Hold] = []
        for hold in holds:
            recent = [each for each in kept[-2:] if stopped[each.last] == stopped[hold.first]]
            if (
                len(recent) == 2
                and recent[0].id == hold.id
                and recent[1].team != hold.team
                and self._between_s(recent[0], hold) < 1.2
            ):
                kept.pop()
                kept[-1].last = hold.last
            elif recent and (recent[-1].id == hold.id or self._is_same_kick(recent[-1], hold)):
                kept[-1].last = hold.last
            else:
                kept.append(hold)
        return kept

    def _between_s(self, earlier: Hold, later: Hold) -> float:
        return float(self.seen.time_s[later.first] - self.seen.time_s[earlier.last])

    def _is_same_kick(self, earlier: Hold, later: Hold) -> bool:
        moved_m = norms(self.seen.ball[later.last] - self.seen.ball[earlier.last])
        is_away = norms(self.after[later.last]) > 2 * _WITH_HIM
        return bool(self._between_s(earlier, later) + self._lasts_s(later) < 0.45 and moved_m < 3 and is_away)
