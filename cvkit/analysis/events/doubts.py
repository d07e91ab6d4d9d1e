"""Say where a goal may have been missed, since only a kick-off proves one."""

import numpy as np
import pandas as pd

from cvkit.analysis.overview import Overview
from cvkit.arrays import Array, bridged, stretches
from cvkit.schemas import RESTARTS

_CELEBRATION_S = 50
_NEAR_GOAL_M = 22


def possible_goals(seen: Overview, events: pd.DataFrame, in_match: Array) -> list[str]:
    """Return a line for the long absences that start in front of a goal, and end with play somewhere else."""
    settled_s = events.time_s[
        (events.type == "goal")
        | (events.type == "kick_off")
        | (events.type.isin(RESTARTS) & (events.source != "detected"))
    ]
    times = []
    for away in stretches(~bridged(seen.count >= 3, seen.time_s, _CELEBRATION_S)):
        if away.start and away.stop < len(seen) and in_match[[away.start, away.stop]].all():
            (left_x, back_x), (left_s, back_s) = (
                seen.middle[[away.start - 1, away.stop], 0],
                seen.time_s[[away.start, away.stop]],
            )
            is_unexplained = not settled_s.between(left_s - 20, back_s + 10).any()
            if abs(left_x) > seen.pitch.corner[0] - _NEAR_GOAL_M and back_x * np.sign(left_x) < 18 and is_unexplained:
                times.append(f"{left_s:.0f} s")
    if not times:
        return []
    return [
        f"A goal may be missing at {', '.join(times)}: play stopped at a goal for long, and its restart is not shown."
    ]
