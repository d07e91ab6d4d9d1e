"""Mend a passage's tracks: cut where one slid onto somebody else, then join the pieces of each person."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from cvkit.arrays import Array
from cvkit.pitch import PERSON_M
from cvkit.vision.detection import CONFIDENT
from cvkit.vision.kits import GRASS, in_even_light, signatures
from cvkit.vision.tracking import Track

_OTHER_KIT = 24.0  # between two signatures
_KIT_WINDOW = 8  # detections either side of a possible change
_LONGEST_GAP_S = 4.0
_UNJOINED = 7.0  # the cost of leaving an end loose
_CLEARLY_SEEN = 0.48  # confidence
_FEWEST_CONFIDENT = 4  # detections, for a track to be a person


def mend(tracks: Sequence[Track], sample_count: int) -> list[Track]:
    if not tracks or sample_count == 1:
        return list(tracks)
    grass = np.median(np.concatenate([track.kits[:, GRASS] for track in tracks]), 0)
    pieces = [piece for track in tracks for piece in _one_kit_each(track, grass)]
    for longest_gap_s in (0.3, _LONGEST_GAP_S):  # the easy joins first: longer pieces know their speed and kit better
        pieces = _join(pieces, grass, longest_gap_s)
        pieces = [piece for piece in pieces if len(piece) > 1]
    fewest = min(_FEWEST_CONFIDENT, sample_count)
    return [piece for piece in pieces if _is_a_person(piece, fewest)]


def _is_a_person(track: Track, fewest: int) -> bool:
    """Flags, boards and shadows are found faintly for long, or clearly for a moment."""
    return (track.confidence >= CONFIDENT).sum() >= fewest and np.quantile(track.confidence, 0.7) >= _CLEARLY_SEEN


def typical_kit(track: Track, grass: Array) -> Array:
    """Return the track's shirt, shorts and socks (3, 3), from its clear views if it has some."""
    return np.median(in_even_light(track.kits[track.clear if track.clear.sum() >= 3 else slice(None)], grass), 0)


def _one_kit_each(track: Track, grass: Array) -> Iterator[Track]:
    clear = np.flatnonzero(track.clear)
    sums = np.cumsum(np.r_[np.zeros((1, 9)), signatures(in_even_light(track.kits[clear], grass))], 0)
    at = np.arange(2, len(clear) - 1)
    first, last = np.maximum(at - _KIT_WINDOW, 0), np.minimum(at + _KIT_WINDOW, len(clear))
    step = (sums[last] - sums[at]) / (last - at)[:, None] - (sums[at] - sums[first]) / (at - first)[:, None]
    change = np.linalg.norm(step, axis=1) * (np.minimum(last - at, at - first) / _KIT_WINDOW) ** 0.2
    # Tracks swap only while their people overlap or are lost, so only there is a change suspect.
    suspect = track.sample[clear[at]] - track.sample[clear[at - 1]] > 1
    start = 0
    for index in np.flatnonzero(suspect & (change > _OTHER_KIT)):
        before, after = clear[at[index] - 1] + 1, clear[at[index]]
        yield track[start:before]
        yield from (track[row : row + 1] for row in range(before, after))
        start = after
    yield track[start:]


def _end(track: Track, rows: slice, row: int) -> Array:
    """Return the time, the centre (2), its velocity (2) and the height, at one end of a track."""
    boxes, times = track.steady[rows], track.time_s[rows]
    centres, offsets = (boxes[:, :2] + boxes[:, 2:]) / 2, times - times.mean()
    velocity = offsets @ (centres - centres.mean(0)) / (offsets @ offsets + 0.01)
    return np.r_[
        track.time_s[row], centres.mean(0) + velocity * offsets[row], velocity, np.median(boxes[:, 3] - boxes[:, 1])
    ]


def _join(pieces: list[Track], grass: Array, longest_gap_s: float) -> list[Track]:
    if not pieces:
        return []
    pieces = sorted(pieces, key=lambda piece: piece.sample[0])
    starts = np.array([_end(piece, slice(6), 0) for piece in pieces])
    ends = np.array([_end(piece, slice(-6, None), -1) for piece in pieces])
    kits = signatures(np.array([typical_kit(piece, grass) for piece in pieces]))
    kit_noise = np.array([8 + 22 / (1 + piece.clear.sum()) ** 0.7 for piece in pieces])
    low, high = (np.searchsorted(starts[:, 0], ends[:, 0] + reach, "right") for reach in (0, longest_gap_s))
    a, b = np.repeat(np.arange(len(pieces)), high - low), np.concatenate(list(map(np.arange, low, high)))

    gap_s, metre = (starts[b, 0] - ends[a, 0])[:, None], (ends[a, 5:] + starts[b, 5:]) / 2 / PERSON_M
    miss_m = (starts[b, 1:3] - ends[a, 1:3] - gap_s * (ends[a, 3:5] + starts[b, 3:5]) / 2) / metre
    sigma_m = (0.25, 0.2) + gap_s * (0.9, 0.35)  # up the picture, the pitch is foreshortened
    kit_misfit = np.linalg.norm(kits[a] - kits[b], axis=1) / np.hypot(kit_noise[a], kit_noise[b])
    turn = np.linalg.norm(ends[a, 3:5] - starts[b, 3:5], axis=1) / metre[:, 0] / (2.5 + 2 * gap_s[:, 0])
    cost = (
        1 + ((miss_m / sigma_m) ** 2).sum(1) / 2 + np.log(sigma_m / (0.25, 0.2)).mean(1) + kit_misfit**2 + turn**2 / 2
    )

    count, near = len(pieces), cost < _UNJOINED
    links = sparse.csr_array((cost[near], (a[near], b[near])), (count, count))
    _, following = min_weight_full_bipartite_matching(
        sparse.hstack([links, _UNJOINED * sparse.eye_array(count)], "csr")
    )
    tracks = []
    for head in np.setdiff1d(np.arange(count), following):
        chain = [head]
        while following[chain[-1]] < count:
            chain.append(following[chain[-1]])
        tracks.append(Track.joined([pieces[link] for link in chain]))
    return tracks
