"""How likely it is that one track carries on from another: by place, speed and kit."""

from collections.abc import Sequence

import numpy as np

from cvkit.arrays import Array, group_means
from cvkit.pitch import PERSON_M
from cvkit.vision.kits import in_even_light, signatures
from cvkit.vision.tracking import Track

_END_DETECTIONS = 7  # from which a piece's speed is taken
_MOMENTUM_S = 2.0  # how long a footballer keeps up a run
_WITH_PLAY = 0.7  # how much of the others' movement he shares, over a long gap
_FORESHORTENING = 3.5  # metres up the pitch for each metre up the picture, from a usual camera
_PLACE_SIGMA_M = np.array([0.3, 0.6])  # along the pitch and across it
_WANDER = np.array([0.85, 0.55])  # what each unseen second adds to that


def typical_kit(track: Track, grass: Array) -> Array:
    """Return the track's shirt, shorts and socks (3, 3), from its clear views if it has some."""
    return np.median(in_even_light(track.kits[track.clear if track.clear.sum() >= 3 else slice(None)], grass), 0)


def drift_of_play(tracks: Sequence[Track], sample_count: int) -> Array:
    """Return how far the people in the picture have moved by each sample (n, 2), on average."""
    at = np.concatenate([track.sample[1:] for track in tracks])
    steps = np.concatenate([np.diff(track.metres, axis=0) for track in tracks])
    known = np.isfinite(steps[:, 0])
    return np.cumsum(np.nan_to_num(group_means(at[known], steps[known], sample_count)), axis=0)


def _end(track: Track, rows: slice, row: int) -> Array:
    """Return (2, 4): the place and velocity at one end of a track, on the pitch and in the picture."""
    boxes, times = track.steady[rows], track.time_s[rows]
    places, offsets = np.c_[track.metres[rows], (boxes[:, :2] + boxes[:, 2:]) / 2], times - times.mean()
    velocity = offsets @ (places - places.mean(0)) / (offsets @ offsets + 0.01)
    return np.c_[(places.mean(0) + velocity * offsets[row]).reshape(2, 2), velocity.reshape(2, 2)]


def join_costs(tracks: Sequence[Track], a: Array, b: Array, grass: Array, drift: Array) -> Array:
    """Return the negative log likelihood that each track `a` is followed by track `b`."""
    ends = np.array([_end(track, slice(-_END_DETECTIONS, None), -1) for track in tracks])[a]
    starts = np.array([_end(track, slice(_END_DETECTIONS), 0) for track in tracks])[b]
    first_s, last_s, height = np.array(
        [(*each.time_s[[0, -1]], np.median(each.steady[:, 3] - each.steady[:, 1])) for each in tracks]
    ).T
    # Without a camera, a person's own height is the ruler.
    to_metres = 2 * PERSON_M / (height[a] + height[b])[:, None] * np.tile([1, _FORESHORTENING], 2)
    on_pitch = np.isfinite(ends[:, 0] + starts[:, 0]).all(1, keepdims=True)
    ends, starts = (np.where(on_pitch, each[:, 0], each[:, 1] * to_metres) for each in (ends, starts))

    gap_s = (first_s[b] - last_s[a])[:, None]
    carried_m = (ends[:, 2:] + starts[:, 2:]) * _MOMENTUM_S * np.tanh(gap_s / 2 / _MOMENTUM_S)
    entries, exits = np.array([track.sample[[0, -1]] for track in tracks]).T
    with_play = _WITH_PLAY * np.tanh(gap_s / 4) ** 2
    expected_m = (1 - with_play / 3) * carried_m + with_play * (drift[entries[b]] - drift[exits[a]])
    miss_m = starts[:, :2] - ends[:, :2] - expected_m
    sigma_m = _PLACE_SIGMA_M + gap_s * _WANDER
    turn = (ends[:, 2:] - starts[:, 2:]) / ((2, 3) + 2 * gap_s)
    motion = ((miss_m / sigma_m) ** 2 / 2 + turn**2 / 2 + 0.7 * np.log(sigma_m / _PLACE_SIGMA_M)).sum(1)

    kits = signatures(np.array([typical_kit(track, grass) for track in tracks]))
    noise = np.array([7 + 22 / (1 + track.clear.sum()) ** 0.7 for track in tracks])
    return motion + np.sum((kits[a] - kits[b]) ** 2, 1) / (noise[a] ** 2 + noise[b] ** 2)
