"""Find the goal that a kick-off, or the final whistle, follows."""

import numpy as np

from cvkit.analysis.events.signs import LONGEST_S, Restart, Signs, Stoppage
from cvkit.analysis.overview import NOBODY


def goal_before(signs: Signs, since: int, until: int, kick_off: Restart | None) -> Stoppage | None:
    """Only a kick-off, or the end of the period, makes it a goal."""
    seen = signs.seen
    first = max(since, seen.at(seen.time_s[until - 1] - LONGEST_S))
    for exit in reversed([each for each in signs.exits if each.is_in_goal and first < each.at < until]):
        is_last_act = not any(
            exit.at < each.taker.last < until and each.is_plain and each.kind != "free_kick"
            for each in signs.set_pieces
        )
        played_s = np.sum((signs.is_lively & seen.is_play)[exit.at : until]) * seen.step_s
        if is_last_act and played_s < (20 if kick_off else 2) and (kick_off or signs.is_over):
            return Stoppage("goal", exit.at, exit.place, kick_off)
    if not kick_off:
        return None
    attacks = (
        first + 1 + np.flatnonzero(seen.is_play[first + 1 : until] & (np.abs(seen.middle[first + 1 : until, 0]) > 20))
    )
    if not len(attacks) or np.isnan(end_x := seen.middle[attacks[-1], 0]):
        return Stoppage(None, max(first, until - seen.frames_in(10)), np.zeros(2), kick_off)
    way = np.sign(end_x) if kick_off.team == NOBODY else -signs.way(kick_off.team)
    depth = np.nan_to_num(seen.ball[:, 0] * way)
    recent = attacks[attacks > attacks[-1] - seen.frames_in(30)]
    at = int(recent[depth[recent].argmax()] if depth[recent].max() > 30 else attacks[-1])
    return Stoppage("goal", at, np.array([way * seen.pitch.corner[0], np.nan]), kick_off, is_shown=False)
