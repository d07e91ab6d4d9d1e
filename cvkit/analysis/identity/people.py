"""Give every track of one person the same id: that of his longest track."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from cvkit.analysis.identity.fragments import Fragments, describe_tracks
from cvkit.analysis.identity.joining import join_across_gaps
from cvkit.analysis.identity.squad import UNKNOWN, assign_numbers
from cvkit.analysis.overview import Overview
from cvkit.analysis.periods import Period
from cvkit.analysis.timing import Timing
from cvkit.arrays import Array
from cvkit.pitch import A_SIDE, Pitch

_WHOLE_PLAYER_S = 30  # a table's id that spans this long is a player, and a shorter one a fragment
_KEEPER_UNSEEN_S = 240  # for longer than this, he could have been replaced


def with_identities(
    tracking: pd.DataFrame, looks: pd.DataFrame, timing: Timing, rosters: Mapping[int, set[int]]
) -> pd.DataFrame:
    if not len((seen := Overview(timing.frames, tracking, timing.pitch)).players):
        return tracking
    if surplus := _twelfth_men(seen):
        tracking = tracking.assign(team=tracking.team.mask(tracking.track_id.isin(surplus)))
        seen = Overview(timing.frames, tracking, timing.pitch)
    players, ids = identify(seen, looks, timing.periods, rosters), tracking.track_id
    people = pd.concat([players.person, _referees(tracking, timing.pitch)])
    return tracking.assign(track_id=ids.map(people).fillna(ids).astype("int32"), number=ids.map(players.number))


def _twelfth_men(seen: Overview) -> list[int]:
    """Return the briefest tracks without which no team has more than eleven in the picture."""
    players, lengths, surplus = seen.players, np.bincount(seen.players.id), []
    for team in range(2):
        counts = seen.tally(players.team == team)
        crowded = players[(players.team == team) & (counts[players.at] > A_SIDE)]
        for track in sorted(np.unique(crowded.id), key=lengths.__getitem__):
            if (counts[at := crowded.at[crowded.id == track]] > A_SIDE).any():
                counts[at] -= 1
                surplus.append(int(track))
    return surplus


def known_players(tracking: pd.DataFrame, named: Collection[int], is_footage: bool) -> Array:
    """Return the ids that stand for a player throughout, and not for a fragment of someone."""
    tracks = tracking.groupby("track_id").agg(
        number=("number", "first"), first_s=("time_s", "min"), last_s=("time_s", "max")
    )
    is_lasting = (tracks.last_s - tracks.first_s > _WHOLE_PLAYER_S) & (not is_footage)
    return tracks.index[tracks.number.notna() | tracks.index.isin(named) | is_lasting].to_numpy()


def identify(
    seen: Overview, looks: pd.DataFrame, periods: Sequence[Period], rosters: Mapping[int, set[int]]
) -> pd.DataFrame:
    """Return the `person` and the `number` of each player's track, indexed by its id."""
    attack_x = np.ones(len(seen), np.int8)
    for each in periods:
        attack_x[each.span] = each.attack_x or 1
    ids, tracks = describe_tracks(seen, looks, attack_x)
    period = np.searchsorted([seen.time_s[each.first] for each in periods], tracks.first_s, "right")
    chain = join_across_gaps(tracks, period)
    chains = tracks.joined(chain)
    number, group = np.full(len(chains), UNKNOWN), np.arange(len(chains))
    for team in range(2):
        for is_keeper, places in ((False, 10), (True, 1)):
            own = np.flatnonzero((chains.team == team) & (chains.is_keeper == is_keeper))
            number[own] = assign_numbers(chains[own], places, rosters.get(team, ()))
            if is_keeper:
                group[own], number[own] = _keepers(chains[own], own, number[own])
        known = (chains.team == team) & (number != UNKNOWN)
        group[known] = -1 - 2 * (2 * number[known] + chains.is_keeper[known]) - team
    people = pd.DataFrame({"group": group[chain], "seen_s": tracks.seen_s, "number": number[chain]}, ids)
    return pd.DataFrame(
        {
            "person": people.groupby("group").seen_s.transform("idxmax"),
            "number": people.number.astype("Int16").replace(UNKNOWN, pd.NA),
        }
    )


def _keepers(tracks: Fragments, groups: Array, numbers: Array) -> tuple[Array, Array]:
    """A team has one keeper at a time, so each of his tracks carries on from the last, unless a number says not."""
    last: int | None = None
    for now in np.argsort(tracks.first_s, kind="stable"):
        if last is not None and tracks.first_s[now] <= tracks.last_s[last]:
            numbers[now] = UNKNOWN
            continue
        if last is not None:
            agree = UNKNOWN in (numbers[now], numbers[last]) or numbers[now] == numbers[last]
            if (
                agree
                and tracks.first_s[now] - tracks.last_s[last] < _KEEPER_UNSEEN_S
                and len(set(numbers) - {UNKNOWN}) < 2
            ):
                groups[now] = groups[last]
                numbers[groups == groups[now]] = max(numbers[now], numbers[last])
        last = now
    return groups, numbers


def _referees(tracking: pd.DataFrame, pitch: Pitch) -> pd.Series:
    """Return the id that each referee's track takes: there is one in the middle, and one on each touchline."""
    tracks = tracking[tracking.role == "referee"].groupby("track_id")
    each = tracks.agg(first=("frame", "min"), last=("frame", "max"), y=("y", "median"), rows=("frame", "size")).dropna()
    each = each.assign(post=np.sign(each.y) * (each.y.abs() > pitch.corner[1] - 1.5)).sort_values("first")
    each = each[~(each["first"] <= each.groupby("post")["last"].cummax().groupby(each.post).shift())]
    return each.groupby("post").rows.transform("idxmax")
