"""Pair each stop in play with its cause and its restart. Television often shows only one of the three."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from cvkit.analysis.events.holds import Hold, Touches
from cvkit.analysis.events.setpieces import SLOW, Exit, SetPiece, find_exits, find_set_pieces, in_penalty_area
from cvkit.analysis.kickoffs import KickOff
from cvkit.analysis.overview import NOBODY
from cvkit.arrays import Array, bridged, norms, stretches

_QUICKEST_S, _LONGEST_S = 3, 240
_CUT_AWAY_S = 4.0
_PLAY_WHILE_DEAD_S = 6.0  # the most that can pass for play, as players take up their places
_BALL_SPEEDS = ((5, 35), (9, 17))  # over so many metres, so many a second: for the time since a restart that was missed
_AWAY_M = {"throw_in": 25, "corner": 200, "goal_kick": 200}  # from where the ball went out


@dataclass
class Restart:
    kind: str
    at: int  # index in the frames
    team: int
    spot: Array
    taker: int | None = None  # None if it was not shown


@dataclass
class Stoppage:
    cause: str | None  # out, goal, foul or offside; None if it was not seen
    at: int
    place: Array
    restart: Restart | None  # None if play never resumes
    culprit: int | None = None
    is_shown: bool = True


class Referee:
    """Goes through a period in order."""

    def __init__(self, touches: Touches, attack_x: int, kick_offs: Sequence[KickOff], is_over: bool) -> None:
        self.seen, self.touches, self.attack_x, self.is_over = touches.seen, touches, attack_x, is_over
        self.holds = touches.holds(np.ones(len(self.seen), bool))
        self.exits = find_exits(touches, self.holds)
        self.set_pieces = find_set_pieces(touches, self.holds, attack_x)
        self.kick_offs = kick_offs
        is_moving = (norms(touches.after) > 2) & (self.seen.pitch.outside_m(self.seen.ball) < -1)
        ahead = self.seen.smoothed(np.where(self.seen.count > 0, is_moving & (self.seen.pace > SLOW), np.nan), 3)
        # What television cuts back to is play, if the ball is on the move.
        self.absences = stretches(~bridged(self.seen.count > 0, self.seen.time_s, _CUT_AWAY_S))
        after_cut = np.zeros(len(self.seen), bool)
        for away in self.absences:
            after_cut[away.stop : away.stop + self.seen.frames_in(3)] = True
        self.is_lively = is_moving & (after_cut | (np.roll(ahead, -self.seen.frames_in(1.5)) > 0.35))

    def way(self, team: int) -> int:
        return self.attack_x * (1 - 2 * team)

    def stoppages(self) -> Iterator[Stoppage]:
        since = -1
        for found in [*self.kick_offs, None]:
            kick_off, until = (self._kick_off(found), found.at) if found else (None, len(self.seen))
            is_opening = found is not None and found.opens_period
            goal = Stoppage(None, 0, np.zeros(2), kick_off) if is_opening else self._goal(since, until, kick_off)
            yield from (each for each in self._between(since, goal.at if goal else until) if each.restart or not goal)
            if goal:
                yield goal
            since = until + self.seen.frames_in(1)

    def _kick_off(self, found: KickOff) -> Restart:
        taker = self._nearest(found.at, found.team, np.zeros(2)) if found.is_shown else None
        return Restart("kick_off", found.at, found.team, np.zeros(2), taker)

    def _nearest(self, at: int, team: int, place: Array) -> int | None:
        people = self.seen.players.during(at, at)
        people = people[people.team == team]
        return int(people.id[norms(people.xy - place).argmin()]) if len(people) else None

    def _goal(self, since: int, until: int, kick_off: Restart | None) -> Stoppage | None:
        """Only a kick-off, or the end of the period, makes it a goal."""
        seen = self.seen
        first = max(since, seen.at(seen.time_s[until - 1] - _LONGEST_S))
        for exit in reversed([each for each in self.exits if each.is_in_goal and first < each.at < until]):
            is_last_act = not any(
                exit.at < each.taker.last < until and each.is_plain and each.kind != "free_kick"
                for each in self.set_pieces
            )
            played_s = np.sum((self.is_lively & seen.is_play)[exit.at : until]) * seen.step_s
            if is_last_act and played_s < (20 if kick_off else 2) and (kick_off or self.is_over):
                return Stoppage("goal", exit.at, exit.place, kick_off)
        if not kick_off:
            return None
        attacks = (
            first
            + 1
            + np.flatnonzero(seen.is_play[first + 1 : until] & (np.abs(seen.middle[first + 1 : until, 0]) > 20))
        )
        if not len(attacks) or np.isnan(end_x := seen.middle[attacks[-1], 0]):
            return Stoppage(None, max(first, until - seen.frames_in(10)), np.zeros(2), kick_off)
        way = np.sign(end_x) if kick_off.team == NOBODY else -self.way(kick_off.team)
        depth = np.nan_to_num(seen.ball[:, 0] * way)
        recent = attacks[attacks > attacks[-1] - seen.frames_in(30)]
        at = int(recent[depth[recent].argmax()] if depth[recent].max() > 30 else attacks[-1])
        return Stoppage("goal", at, np.array([way * seen.pitch.corner[0], np.nan]), kick_off, is_shown=False)

    def _between(self, since: int, until: int) -> Iterator[Stoppage]:
        signs: list[tuple[int, Exit | SetPiece | slice]] = [
            *((each.at, each) for each in self.exits),
            *((each.taker.last, each) for each in self.set_pieces if each.is_plain),
            *((away.start, away) for away in self.absences),
        ]
        for at, sign in sorted(signs, key=lambda each: each[0]):
            if not since < at < until:
                continue
            if isinstance(sign, Exit):
                stoppage = self._went_out(sign, until)
            elif isinstance(sign, SetPiece):
                stoppage = self._led_to(_shown(sign), since)
            else:
                stoppage = self._cut_away(sign, since, until)
            if stoppage:
                yield stoppage
                since = stoppage.restart.at + self.seen.frames_in(0.7) if stoppage.restart else until

    def _resumes(self, after: int, until: int) -> int | None:
        first = after + self.seen.frames_in(2.5)
        return next((first + int(at) for at in np.flatnonzero(self.is_lively[first:until])[:1]), None)

    def _next_set_piece(self, after: int, until: int, fits: Sequence[SetPiece]) -> SetPiece | None:
        """Return the first that comes before play is well under way. One that is taken again does not count."""
        seen, resumes = self.seen, self._resumes(after, until) or until
        played_s = np.cumsum(self.is_lively[resumes:until] & seen.is_play[resumes:until]) * seen.step_s
        latest = {
            plain: resumes + np.searchsorted(played_s, seconds)
            for plain, seconds in ((True, _PLAY_WHILE_DEAD_S), (False, 2))
        }
        later = [each for each in fits if after + seen.frames_in(1.5) < each.taker.last < latest[each.is_plain]]
        for each, again in zip(later, [*later[1:], None], strict=False):
            is_retaken = again and norms(again.spot - each.spot) < 6 and (again.is_plain or not each.is_plain)
            if not (again and is_retaken) or any(each.taker.last < exit.at < again.taker.last for exit in self.exits):
                return each
        return None

    def _went_out(self, exit: Exit, until: int) -> Stoppage | None:
        seen = self.seen
        kinds = ("throw_in",) if exit.is_over_touchline(seen.pitch) else ("corner", "goal_kick")
        fits = [
            each
            for each in self.set_pieces
            if (
                each.kind in kinds and each.spot @ exit.place > 0 and norms(each.spot - exit.place) < _AWAY_M[each.kind]
            )
            or (each.is_plain and each.kind in ("free_kick", "penalty") and exit.is_in_goal)
        ]
        culprit = next(
            (hold.id for hold in reversed(self.holds) if exit.at - seen.frames_in(6) < hold.first < exit.at), None
        )
        resumes = self._resumes(exit.at, until)
        if set_piece := self._next_set_piece(exit.at, until, fits):
            restart: Restart | None = _shown(set_piece)
        elif resumes is None:
            restart = None
        elif np.any(seen.count[exit.at : resumes] == 0) or np.nanmin(seen.pace[exit.at : resumes]) < SLOW - 0.3:
            restart = self._missed(resumes, *self._due(exit, resumes))
            if restart.at < exit.at + seen.frames_in(_QUICKEST_S):
                return None
        else:
            return None  # nobody stopped, so it was in the air, or not the ball
        is_out = restart.kind in kinds if restart else not exit.is_in_goal
        return Stoppage("out" if is_out else None, exit.at, exit.place, restart, culprit)

    def _due(self, exit: Exit, resumes: int) -> tuple[str, Array]:
        """Return the restart that an exit calls for. For a corner, the attackers are still in the penalty area."""
        pitch, side = self.seen.pitch, np.sign(exit.place)
        if exit.is_over_touchline(pitch):
            return "throw_in", exit.place
        people = self.seen.players.during(
            max(exit.at + self.seen.frames_in(5), resumes - self.seen.frames_in(3)), resumes
        )
        attackers = people[
            (people.team == int(side[0] * self.attack_x < 0)) & in_penalty_area(people.xy * side[0], pitch)
        ]
        if np.bincount(attackers.at).max(initial=0) >= 4:
            return "corner", side * pitch.corner
        return "goal_kick", side * (pitch.corner[0] - 5.5, 4)

    def _missed(self, resumes: int, kind: str, spot: Array) -> Restart:
        """Work back from where the ball is when play is next seen."""
        seen = self.seen
        back = resumes
        while back and seen.count[back - 1] and resumes - back < seen.frames_in(3):
            back -= 1
        back += (
            int(np.argmax(~np.isnan(seen.ball[back : resumes + 1, 0]))) if not seen.count[back - 1] else resumes - back
        )
        receiver = next((hold for hold in self.holds if hold.last >= back), None)
        gone_m = min(float(norms(seen.ball[back] - spot)), 45)
        flight_s = gone_m / np.interp(gone_m, *_BALL_SPEEDS)
        if receiver and receiver.first <= back + seen.frames_in(0.2):
            flight_s += 0.5
        own_end = int(spot[0] * self.attack_x > 0)
        team = {"goal_kick": own_end, "corner": 1 - own_end, "penalty": 1 - own_end}.get(
            kind, receiver.team if receiver else NOBODY
        )
        if (
            receiver
            and receiver.team == team
            and receiver.last < resumes + seen.frames_in(1)
            and norms(seen.ball[receiver.last] - spot) < 3
        ):
            return Restart(kind, receiver.last, team, spot, receiver.id)  # only the ball at rest was missed
        return Restart(kind, seen.at(seen.time_s[back] - flight_s), team, spot)

    def _cut_away(self, away: slice, since: int, until: int) -> Stoppage | None:
        """Everyone had stopped before the cut, and they are playing after it: there was a free kick."""
        seen = self.seen
        before = slice(max(since + 1, away.start - seen.frames_in(0.8)), away.start)
        resumes = self._resumes(away.start, until)
        if before.start >= before.stop or resumes is None or not seen.pace[away.start - 1] < SLOW - 0.3:
            return None
        if self._next_set_piece(away.start, until, [each for each in self.set_pieces if each.is_plain]):
            return None
        balls = seen.ball[max(since + 1, away.start - seen.frames_in(4)) : away.start]
        if np.isnan(balls).all() or np.any(norms(self.touches.before[before]) > 4):
            return None
        spot = balls[~np.isnan(balls[:, 0])][-1]
        end = int(np.sign(spot[0]))
        holder = next((hold for hold in reversed(self.holds) if hold.first < away.start), None)
        is_attacking = holder is not None and self.way(holder.team) == end
        if is_attacking and in_penalty_area(np.array([spot, seen.ball[resumes]]) * end, seen.pitch).all():
            return self._led_to(self._missed(resumes, "penalty", seen.pitch.spots[2] * end), since)
        return self._led_to(self._missed(resumes, "free_kick", spot), since)

    def _led_to(self, restart: Restart, since: int) -> Stoppage:
        """Look back from a restart for what caused it."""
        seen = self.seen
        first = max(since + 1, seen.at(seen.time_s[restart.at] - _LONGEST_S))
        played_s = np.cumsum((self.is_lively & seen.is_play)[first : restart.at][::-1]) * seen.step_s
        first += int(np.sum(played_s > _PLAY_WHILE_DEAD_S))
        window = np.arange(first, max(first, restart.at - seen.frames_in(3)))
        rolling = window[norms(self.touches.before[window]) > 1.5]
        lively = rolling[seen.pace[rolling] > SLOW]
        if restart.kind in ("free_kick", "penalty") and restart.team != NOBODY:
            is_there = norms(seen.ball[rolling] - restart.spot) < 7
            if restart.kind == "penalty":
                is_there = in_penalty_area(seen.ball[rolling] * self.way(restart.team), seen.pitch)
            near = self.touches.near
            duels = np.intersect1d(
                rolling[is_there], near.at[(near.team != restart.team) & (norms(near.velocity) > 0.8)]
            )
            if is_there.any() and (offside := self._offside(int(rolling[is_there][-1]), restart)):
                return Stoppage("offside", offside.first, seen.ball[offside.first], restart, offside.id)
            if len(duels):
                at = int(duels[-1])
                return Stoppage("foul", at, seen.ball[at], restart, self._nearest(at, 1 - restart.team, seen.ball[at]))
            if len(lively):
                return Stoppage("foul", int(lively[-1]), restart.spot, restart, is_shown=False)
        return Stoppage(None, int(lively[-1]) if len(lively) else min(first, restart.at), restart.spot, restart)

    def _offside(self, stopped: int, restart: Restart) -> Hold | None:
        """Return the last hold before the whistle, if its player was offside when the ball was played to him."""
        way = -self.way(restart.team)
        holds = [hold for hold in self.holds if hold.first <= stopped + self.seen.frames_in(0.5)][-2:]
        if len(holds) < 2 or any(hold.team == restart.team for hold in holds) or restart.spot[0] * way < 0:
            return None
        people = self.seen.players.during(holds[0].last, holds[0].last)
        line = (people.xy[(people.team == restart.team) & ~people.is_keeper, 0] * way).max(initial=0)
        is_brief = self.seen.time_s[stopped] - self.seen.time_s[holds[1].first] < 3
        return holds[1] if is_brief and np.any(people.xy[people.id == holds[1].id, 0] * way > line) else None


def _shown(set_piece: SetPiece) -> Restart:
    return Restart(set_piece.kind, set_piece.taker.last, set_piece.taker.team, set_piece.spot, set_piece.taker.id)
