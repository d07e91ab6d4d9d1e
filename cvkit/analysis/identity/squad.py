"""Say which of a team's players each track is.

A player is known by a number that was read beyond doubt. Other tracks go to him by what their own numbers
might be, their place in the formation, their looks, and by who else was in the picture at the time.
"""

from collections.abc import Collection

import numpy as np
from scipy import sparse

from cvkit.analysis.identity.fragments import NUMBER_PRIOR, Fragments, alike, carries_on, number_chances
from cvkit.analysis.identity.joining import SURE
from cvkit.arrays import Array, pairs_within

UNKNOWN = -1
_READ = 0.98  # the chance at which a track's own number counts as read
_ASSIGNED = 0.95
# Players swap places and change direction more than the models allow. With these, 98% are right on real tracking.
_TRUST_IN_TRAITS, _TRUST_IN_MOTION = 0.6, 0.4
_STRANGERS = 0.6  # the weight of someone unknown, even when a whole team is known: a misplaced opponent, say
_OWN_EVIDENCE = 1.5  # what a track's number must say, to put a player on the pitch earlier or later than known
_NEIGHBOUR_S = 25
_ROUNDS = 15


def assign_numbers(tracks: Fragments, places: int, roster: Collection[int]) -> Array:
    """Return each track's number, or UNKNOWN. The team has so many `places` on the pitch for these tracks."""
    numbers = tracks.numbers.copy()
    if roster:
        numbers += np.where(np.isin(np.arange(numbers.shape[1]), list(roster)), 1.0, -4.0)
    chances = number_chances(numbers)
    squad = _squad(tracks, chances, places)
    if not len(squad):
        return np.full(len(tracks), UNKNOWN)
    # Against a stranger, who could wear any number that is not in the squad.
    others = np.ones(len(NUMBER_PRIOR), bool)
    others[squad] = False
    by_number = np.log((chances[:, squad] + 1e-12) / np.exp(NUMBER_PRIOR[squad])) - np.log(
        (chances[:, others].sum(1, keepdims=True) + 1e-12) / np.exp(NUMBER_PRIOR[others]).sum()
    )
    belief = _beliefs(tracks, by_number.clip(-9, 9), chances[:, squad] > _READ, places)
    chosen = np.where(belief.max(1) > _ASSIGNED, squad[belief.argmax(1)], UNKNOWN)
    return _one_at_a_time(tracks, chosen, belief.max(1))


def _squad(tracks: Fragments, chances: Array, places: int) -> Array:
    """Return the numbers that were read, less any that would put too many players on the pitch: those are misread."""
    read = chances > _READ
    support, squad = read.sum(0) + (chances**2).sum(0), list[int]()
    spans = np.zeros((0, 2))
    for number in sorted(np.flatnonzero(read.any(0)), key=lambda number: -support[number]):
        span = np.array([tracks.first_s[read[:, number]].min(), tracks.last_s[read[:, number]].max()])
        moments = np.r_[span[0], spans[:, 0].clip(*span)][:, None]
        is_full = ((spans[:, 0] <= moments) & (moments <= spans[:, 1])).sum(1).max() >= places
        # Over a long time, whoever is really there is read more than once.
        is_rare = read[:, number].sum() == 1 and len(squad) >= 5 and np.median(read.sum(0)[np.array(squad)]) >= 4
        if not (is_full or is_rare):
            squad.append(int(number))
            spans = np.r_[spans, [span]]
    return np.array(squad, int)


def _together(tracks: Fragments) -> tuple[Array, Array]:
    """Return each pair of tracks that overlap in time, once."""
    order = tracks.first_s + 1e-9 * np.arange(len(tracks))
    return pairs_within(order, order, tracks.last_s - order + 1e-4)


def _beliefs(tracks: Fragments, by_number: Array, is_read: Array, places: int) -> Array:
    """Return the chance (tracks, squad) that each is each player, by belief propagation."""
    a, b = _together(tracks)
    before, after = pairs_within(tracks.last_s, tracks.first_s, _NEIGHBOUR_S)
    moved = carries_on(tracks.end[before], tracks.start[after], tracks.first_s[after] - tracks.last_s[before])
    # Each link says how much likelier its two tracks are to be one player: not at all, if they overlap.
    fits = np.tile(np.r_[np.zeros(len(a)), 0.1 + 0.9 * np.exp(_TRUST_IN_MOTION * moved)], 2)[:, None]
    sender, receiver = np.r_[a, before, b, after], np.r_[b, after, a, before]
    inbox = sparse.csr_array((np.ones(len(sender)), (receiver, np.arange(len(sender)))), (len(tracks), len(sender)))
    messages, belief = np.zeros((len(sender), is_read.shape[1])), is_read * 0.99
    for _ in range(_ROUNDS):
        members = np.where(belief > 0.7, belief, 0)[..., None]
        traits, precision = (
            (members * own[:, None]).sum(0) - members * own[:, None] for own in (tracks.traits, tracks.precision)
        )
        by_traits = alike(tracks.traits[:, None], tracks.precision[:, None], traits, precision).clip(-5, 3)
        scores = by_number + _TRUST_IN_TRAITS * by_traits
        is_on = _on_the_pitch(tracks, is_read | ((belief > SURE) & (by_number > _OWN_EVIDENCE)))
        strangers = _STRANGERS + np.maximum(places - is_on.sum(1, keepdims=True), 0)
        scores += np.where(is_on, 0, -1.0) + inbox @ messages - np.log(strangers)
        belief = _shares(scores)
        # What a track tells a neighbour leaves out what that neighbour told it.
        told = _shares(scores[sender] - np.roll(messages, len(sender) // 2, 0))
        messages = 0.5 * messages + 0.5 * np.log(1 + told * (fits - 1) + 1e-4)
    # A substitute plays where the man whom he replaces did, so only a number can vouch for a track then.
    return belief * (is_on | (by_number > _OWN_EVIDENCE))


def _shares(scores: Array) -> Array:
    weights = np.exp(scores.clip(-40, 40))
    return weights / (1 + weights.sum(1, keepdims=True))


def _on_the_pitch(tracks: Fragments, is_his: Array) -> Array:
    """Mark (tracks, squad) where a track falls between a player's first and last sure sightings."""
    first_s = np.where(is_his, tracks.first_s[:, None], np.inf).min(0)
    last_s = np.where(is_his, tracks.last_s[:, None], -np.inf).max(0)
    return (tracks.last_s[:, None] >= first_s) & (tracks.first_s[:, None] <= last_s)


def _one_at_a_time(tracks: Fragments, chosen: Array, belief: Array) -> Array:
    a, b = _together(tracks)
    clash = chosen[a] == chosen[b]
    chosen[np.where(belief[a] < belief[b], a, b)[clash]] = UNKNOWN
    return chosen
