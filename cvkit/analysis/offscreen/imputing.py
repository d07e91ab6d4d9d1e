"""Rows of the tracking table for players who are not seen."""

from pathlib import Path

import numpy as np
import pandas as pd

from cvkit.analysis.offscreen.gaps import Context, Gaps, Moments, find_gaps
from cvkit.analysis.overview import NOBODY, Overview
from cvkit.analysis.spells import Spells
from cvkit.arrays import Array, bridged, norms, ranks, stretches
from cvkit.nets.runtime import Model
from cvkit.pitch import A_SIDE

LONGEST_CLOSE_UP_S = 8.0
_KNOT_S = 0.4  # the network is asked this often
_BATCH = 4096
_TOP_SPEED = 9.0  # m/s: a gap that asks for more spans an edit, or two different people
_FEWEST_JUMPS = 4  # at one moment, for it to be an edit
_LONGEST_GUESS_S = 180  # before an outfield player is first seen, or after he last is: he may not be playing
_RUN_OFF_M = 2.0
_EVERYONE = 20


class Imputer:
    def __init__(self, weights: Path | None = None) -> None:
        self.model = Model("imputer", weights)

    def __call__(self, moments: Moments) -> tuple[Array, Array]:
        """Return the places (n, 2), and the distance from each (n,) within which he is two times in three."""
        features = moments.features()
        outputs = np.concatenate(
            [self.model(features[first : first + _BATCH])[0].copy() for first in range(0, len(features), _BATCH)]
        )
        limit = moments.context.seen.pitch.corner + _RUN_OFF_M
        places = (moments.straight + outputs[:, :2] * moments.scale_m * moments.turn).clip(-limit, limit)
        return places, outputs[:, 2] * moments.scale_m[:, 0]


def impute(seen: Overview, spells: Spells, lanes: Array, attack_x: int, imputer: Imputer) -> pd.DataFrame:
    """Return the rows for one period, with `at`, the index of the frame, and `like`, a row of the same person's."""
    context = Context(seen, attack_x)
    gaps = find_gaps(context, spells, lanes)
    apart_s = seen.time_s[gaps.back.at] - seen.time_s[gaps.left.at]
    # Tracking that shows everyone has nobody waiting outside the picture.
    is_whole = seen.count.any() and np.median(seen.count[seen.count > 0]) >= _EVERYONE
    is_too_far = norms(gaps.back.xy - gaps.left.xy) > 3 + _TOP_SPEED * apart_s
    edits, jumps = np.unique(gaps.back.at[is_too_far], return_counts=True)
    spans_edit = np.diff(np.searchsorted(edits[jumps >= _FEWEST_JUMPS], np.c_[gaps.first, gaps.last + 2]))[:, 0] > 0
    gaps = gaps[~is_too_far & ~spans_edit & ((apart_s > 0) | ~is_whole)]
    is_live = _live(seen)
    parts = [_lane(context, gaps[gaps.lane == lane], is_live, imputer) for lane in np.unique(gaps.lane)]
    rows = (
        pd.concat(parts, ignore_index=True)
        if parts
        else pd.DataFrame({"at": [], "like": [], "team": [], "sigma_m": []}, dtype=int)
    )
    return _eleven_at_most(seen, rows)


def _live(seen: Overview) -> Array:
    """Mark the frames that show players, and the short close-ups between them."""
    is_live = bridged(seen.count > 0, seen.time_s, LONGEST_CLOSE_UP_S)
    for away in stretches(is_live & (seen.count == 0)):
        is_live[away] = "replay" not in seen.view[away]
    return is_live


def _lane(context: Context, gaps: Gaps, is_live: Array, imputer: Imputer) -> pd.DataFrame:
    seen, lengths = context.seen, gaps.last - gaps.first + 1
    gap, rank = np.arange(len(gaps)).repeat(lengths), ranks(lengths)
    at, time_s = gaps.first[gap] + rank, seen.time_s[gaps.first[gap] + rank]
    is_knot = (rank % seen.frames_in(_KNOT_S) == 0) | (at == gaps.last[gap])
    places, sigma_m = imputer(Moments(context, gaps[gap[is_knot]], at[is_knot]))
    velocity = np.zeros_like(places)
    for knots in np.split(np.arange(len(places)), np.flatnonzero(rank[is_knot] == 0)[1:]):
        if len(knots) > 1:
            velocity[knots] = np.gradient(places[knots], time_s[is_knot][knots], axis=0)
        else:
            velocity[knots] = gaps.left.velocity[gap[is_knot][knots]]
    order = np.argsort(at[is_knot], kind="stable")
    columns = {
        name: np.interp(time_s, time_s[is_knot][order], values[order]).astype(np.float32)
        for name, values in zip(("x", "y", "vx", "vy", "sigma_m"), (*places.T, *velocity.T, sigma_m), strict=True)
    }
    since_s, until_s = (np.abs(time_s - seen.time_s[end.at[gap]]) for end in (gaps.left, gaps.back))
    is_open = (gaps.left.at == gaps.back.at)[gap] & ~gaps.left.is_keeper[gap]
    kept = is_live[at] & ~(is_open & (since_s > _LONGEST_GUESS_S))
    like = np.where(since_s <= until_s, gaps.left.row[gap], gaps.back.row[gap])
    return pd.DataFrame({"at": at, "like": like, "team": gaps.left.team[gap], **columns})[kept]


def _eleven_at_most(seen: Overview, rows: pd.DataFrame) -> pd.DataFrame:
    """Someone who is seen but has no lane is probably the least certain of those who are not seen."""
    room = A_SIDE - np.array([seen.tally(np.isin(seen.players.team, (team, NOBODY))) for team in range(2)])
    frame = 2 * rows["at"] + rows.team
    is_crowded = np.bincount(frame, minlength=room.size)[frame] > room.T.ravel()[frame]
    rank = rows.sigma_m[is_crowded].groupby(frame[is_crowded]).rank("first")
    return rows.drop(rank.index[rank > room.T.ravel()[frame[is_crowded]]])
