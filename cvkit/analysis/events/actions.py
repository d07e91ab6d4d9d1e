"""What each player did with the ball: carried it, and then passed, shot, cleared or lost it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from cvkit.analysis.events.holds import Hold
from cvkit.analysis.events.kicks import Kick
from cvkit.analysis.events.signs import Restart, Stoppage
from cvkit.analysis.overview import NOBODY, Overview
from cvkit.arrays import Array, norms

Event = dict[str, Any]  # a row of the events table, with `at` and `end_at` for its frames

SHOWN, INFERRED = 0.9, 0.5  # confidences
_CARRY_M = 5.0


def event(kind: str, at: int, team: int, track_id: int | None, place: Array, confidence: float, **more: Any) -> Event:
    who = {"team": None if team == NOBODY else team, "track_id": track_id}
    return {"type": kind, "at": at, **who, "x": place[0], "y": place[1], "confidence": confidence, **more}


def actions(
    seen: Overview, holds: list[Hold], attack_x: int, restart: Restart | None, stoppage: Stoppage | None
) -> Iterator[Event]:
    """Yield those of one unbroken phase of play, from its restart to its stoppage."""
    kick = None
    if restart:
        holds = [hold for hold in holds if hold.id != restart.taker or hold.first > restart.at + seen.frames_in(0.6)]
        taker = Hold(NOBODY, restart.team, restart.kind == "goal_kick", restart.at, restart.at)
        kick = Kick(seen, taker, restart.spot, attack_x * (1 - 2 * taker.team), next(iter(holds), None), stoppage)
        kind = "shot" if restart.kind == "penalty" or (restart.kind == "free_kick" and kick.is_shot()) else "pass"
        confidence = INFERRED if restart.taker is None else SHOWN
        yield event(restart.kind, restart.at, restart.team, restart.taker, restart.spot, confidence)
        yield _as_event(kick, kind) | {"track_id": restart.taker, "confidence": confidence}
    for hold, following in zip(holds, [*holds[1:], None], strict=False):
        start, end = seen.ball[hold.first], seen.ball[hold.last]
        if norms(end - start) >= _CARRY_M:
            yield event("carry", hold.first, hold.team, hold.id, start, SHOWN) | _ending(hold.last, end)
        kick = Kick(seen, hold, end, attack_x * (1 - 2 * hold.team), following, stoppage, kick)
        if kick.kind:
            yield _as_event(kick, kick.kind)


def _ending(at: int, place: Array) -> Event:
    return {"end_at": at, "end_x": place[0], "end_y": place[1]}


def _as_event(kick: Kick, kind: str) -> Event:
    """It is as sure as the share of its journey for which the ball is seen."""
    hold = kick.hold
    seen_share = np.mean(~np.isnan(kick.seen.ball[hold.last : max(kick.end_at, hold.last) + 1, 0]))
    row = event(kind, hold.last, hold.team, hold.id, kick.start, round(INFERRED + (SHOWN - INFERRED) * seen_share, 2))
    if kind == "loss":
        return row | ({"end_at": kick.end_at} if kick.is_followed else {})
    row |= {"outcome": kick.outcome(kind)} | (_ending(kick.end_at, kick.end) if kick.is_followed else {})
    return row | ({"receiver_id": kick.receiver.id} if kick.receiver and row["outcome"] == "complete" else {})
