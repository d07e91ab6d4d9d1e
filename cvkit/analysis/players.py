"""A row for each player: who he is, how much of him was seen, and how far he ran in that time."""

import numpy as np
import pandas as pd

from cvkit.analysis.overview import Overview
from cvkit.analysis.spells import find_spells
from cvkit.arrays import Array, norms
from cvkit.schemas import conformed

_SPRINT, _SPRINT_S = 7.0, 1.0  # m/s, and for how long
_TOP_SPEED = 12.0


def player_table(
    seen: Overview, tracking: pd.DataFrame, in_match: Array, events: pd.DataFrame, looks: pd.DataFrame
) -> pd.DataFrame:
    """`tracking` has no imputed rows yet, so neither have the totals."""
    players, spell = seen.players, find_spells(seen).of_row
    speed = np.where(in_match[players.at], norms(players.velocity), 0).clip(max=_TOP_SPEED)
    rows = pd.DataFrame(
        {
            "track_id": players.id,
            "team": players.team,
            "is_keeper": players.is_keeper,
            "at": players.at,
            "speed": speed,
            "counts": in_match[players.at],
        }
    )
    table = rows.groupby("track_id").agg(
        team=("team", "first"), is_keeper=("is_keeper", "first"), first=("at", "min"), last=("at", "max"),
        seen_s=("counts", "sum"), distance_m=("speed", "sum"),
    )  # fmt: skip
    fast = rows[speed >= _SPRINT].assign(spell=spell[speed >= _SPRINT]).sort_values(["spell", "at"])
    bursts = fast.groupby([fast.track_id, fast.spell, fast["at"] - np.arange(len(fast))]).size()
    sprints = (bursts * seen.step_s >= _SPRINT_S).groupby("track_id").sum()

    # His time is all the play that is shown, from when he comes on until he goes off.
    shown_s = np.r_[0, np.cumsum((seen.count > 0) & in_match)] * seen.step_s
    changes = events[events.type == "substitution"]
    on, off = (
        changes.groupby(who).time_s.first().reindex(table.index).fillna(limit).to_numpy()
        for who, limit in (("receiver_id", -np.inf), ("track_id", np.inf))
    )
    first, stop = (
        np.minimum(np.searchsorted(seen.time_s, on), table["first"]),
        np.maximum(np.searchsorted(seen.time_s, off), table["last"] + 1),
    )
    his_s = shown_s[stop] - shown_s[first]
    table = table.assign(
        team=table.team.where(table.team >= 0),
        role=np.where(table.is_keeper, "goalkeeper", "player"),
        first_s=seen.time_s[table["first"]],
        last_s=seen.time_s[table["last"]],
        seen_s=table.seen_s * seen.step_s,
        identified=table.seen_s * seen.step_s / np.where(his_s > 0, his_s, np.nan),
        distance_m=table.distance_m * seen.step_s,
        sprints=sprints.reindex(table.index, fill_value=0),
        number=tracking.groupby("track_id").number.first().reindex(table.index),
    )
    return conformed(table.reset_index().merge(looks[["track_id", "name", "source_id"]], "left"), "players")
