"""Find substitutions: one known player's place on the pitch passing to another."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from cvkit.analysis.events.actions import INFERRED, SHOWN, Event, event
from cvkit.analysis.overview import Overview
from cvkit.arrays import Array, stretches

_LONGEST_S = 300  # from the last sight of the one to the first of the other
_LEAST_SEEN_S = 15
_MISSED_FOR = 1.5  # times his longest absence while he was playing: less could be chance


def find_substitutions(seen: Overview, known: Array, in_play: Array, in_match: Array) -> Iterator[Event]:
    """`known` are the ids that stand for a whole player. The time is that of the longest stoppage between the two."""
    players = seen.players[np.isin(seen.players.id, known) & in_match[seen.players.at]]
    shown_s = np.cumsum((seen.count > 0) & in_match) * seen.step_s
    rows = pd.DataFrame({"id": players.id, "team": players.team, "at": players.at, "shown_s": shown_s[players.at]})
    rows["absent_s"] = rows.groupby("id").shown_s.diff()
    each = rows.groupby("id").agg(
        team=("team", "first"),
        first=("at", "min"),
        last=("at", "max"),
        absent_s=("absent_s", "max"),
        rows=("at", "size"),
    )
    for team, squad in each[each.rows * seen.step_s > _LEAST_SEEN_S].groupby("team"):
        unseen_s = _MISSED_FOR * np.maximum(squad.absent_s, squad.absent_s.median()) + 1
        off, on = squad[shown_s[-1] - shown_s[squad["last"]] > unseen_s], squad[shown_s[squad["first"]] > unseen_s]
        last, first = off["last"].to_numpy()[:, None], on["first"].to_numpy()
        gap_s = np.where(first > last - seen.frames_in(5), np.abs(shown_s[first] - shown_s[last]), 1e6)
        for row, column in zip(*linear_sum_assignment(gap_s), strict=True):
            if gap_s[row, column] < _LONGEST_S:
                start, stop = sorted((last[row, 0], first[column]))
                pause = max(
                    stretches(~in_play[start:stop]),
                    key=lambda part: part.stop - part.start,
                    default=slice(0, stop - start),
                )
                at = int(start + (pause.start + pause.stop) // 2)
                at += int(np.argmax(in_match[at:]))  # one made in the interval counts from the next kick-off
                confidence = SHOWN if seen.time_s[stop] - seen.time_s[start] < 60 else INFERRED
                yield event(
                    "substitution",
                    at,
                    team,
                    off.index[row],
                    np.full(2, np.nan),
                    confidence,
                    receiver_id=on.index[column],
                )
