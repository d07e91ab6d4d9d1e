"""Join tracks across a brief exit or cut, where only one player could be each."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from cvkit.analysis.identity.fragments import NUMBER_PRIOR, Fragments, alike, carries_on, number_chances
from cvkit.arrays import Array, pairs_within

SURE = 0.9
_LONGEST_GAP_S = 8.0  # a substitution takes longer
_SOMEONE_ELSE = 2.5  # about how many team-mates are out of the picture, and could take his place in it
_INSTANT_S = 1.0
_ROUNDS = 12


def join_across_gaps(tracks: Fragments, period: Array) -> Array:
    """Return a group for each track. `period` is that of each."""
    a, b = pairs_within(tracks.last_s, tracks.first_s, _LONGEST_GAP_S)
    same = (tracks.team[a] == tracks.team[b]) & (tracks.is_keeper[a] == tracks.is_keeper[b]) & (period[a] == period[b])
    a, b = a[same], b[same]
    before, after = tracks[a], tracks[b]
    same_number = np.sum(number_chances(before.numbers) * number_chances(after.numbers) / np.exp(NUMBER_PRIOR), 1)
    looks = alike(before.traits[:, 2:], before.precision[:, 2:], after.traits[:, 2:], after.precision[:, 2:])
    odds = (
        np.exp(carries_on(before.end, after.start, after.first_s - before.last_s) + looks)
        * same_number
        / _SOMEONE_ELSE**2
    )
    sure = _chances(a, b, odds) > SURE
    # If the picture cuts and few carry on from where they were, it is an edit, and those few are chance.
    _, cut, starters = np.unique(tracks.first_s, return_inverse=True, return_counts=True)
    is_instant = after.first_s - before.last_s < _INSTANT_S
    is_edit = (starters >= 5) & (np.bincount(cut[b], sure, len(starters)) < starters / 2)
    sure &= ~(is_edit & (np.bincount(cut[b], is_instant, len(starters)) > 0))[cut[b]]
    return connected_components(sparse.coo_array((odds[sure], (a[sure], b[sure])), (len(tracks),) * 2))[1]


def _chances(a: Array, b: Array, odds: Array) -> Array:
    """Return the chance of each link, when an end can have only one: belief propagation over the matching."""
    free = np.ones(len(odds))
    for _ in range(_ROUNDS):
        offered = odds / (1 + np.bincount(a, odds * free)[a] - odds * free)
        free = 1 / (1 + np.bincount(b, offered)[b] - offered)
    return offered * free / (1 + offered * free)
