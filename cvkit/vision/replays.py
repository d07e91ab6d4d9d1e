"""Find replays: what lies between two showings of one logo wipe, and slow motion."""

import numpy as np
from scipy.spatial.distance import cdist

from cvkit.arrays import Array, stretches

WIPE_THUMBNAIL = (8, 6)
_WIPE_REACH_S = 0.8  # a wipe is gone this long before its middle, and this long after
_UNLIKE = 22.0  # mean grey levels between a wipe and the pictures around it
_ALIKE = 0.3  # of that, between two showings
_LEAST_DETAIL = 10.0  # a fade to black has none, and says nothing
_REPLAY_S = (1.5, 60.0)


def between_wipes(time_s: Array, middles: Array, grassy: Array) -> list[tuple[int, int]]:
    """Return the first and last frame of each stretch between two showings of one wipe, in order.

    `middles` (frames, h, w, 3) are thumbnails of the middle of the picture, where logos pass.
    Live play between two replays is such a stretch too: `choose_replays` tells them apart.
    """
    pixels = middles.reshape(len(middles), -1)
    before, after = (
        np.searchsorted(time_s, time_s + reach).clip(max=len(time_s) - 1) for reach in (-_WIPE_REACH_S, _WIPE_REACH_S)
    )
    unlike = np.minimum(*(np.abs(pixels[other].astype(np.int16) - pixels).mean(1) for other in (before, after)))
    passing = stretches((unlike > _UNLIKE) & ~grassy)
    flashes = [
        frames[middles[frames].std((1, 2)).mean(1) > _LEAST_DETAIL] for frames in (np.r_[part] for part in passing)
    ]
    flashes = [frames for frames in flashes if len(frames)]
    spans = []
    for number, first in enumerate(flashes):
        for second in flashes[number + 1 :]:
            if (apart_s := time_s[second[0]] - time_s[first[-1]]) > _REPLAY_S[1]:
                break
            ratios = (
                cdist(pixels[first], pixels[second], "cityblock")
                / pixels.shape[1]
                / np.minimum.outer(unlike[first], unlike[second])
            )
            if apart_s > _REPLAY_S[0] and ratios.min() < _ALIKE:
                spans.append((int(first[0]), int(second[-1])))
                break
    return spans


def choose_replays(spans: list[tuple[int, int]], slowness: list[float]) -> list[tuple[int, int]]:
    """A wipe opens a replay or closes one, never both. Use as many as can be, and then the slowest spans."""
    best: list[tuple[float, list[tuple[int, int]]]] = [(0.0, [])]
    for span, slow in zip(spans, slowness, strict=True):
        worth, chosen = max(option for option in best if not option[1] or option[1][-1][1] < span[0])
        best.append((worth + 1 + 0.5 * slow, [*chosen, span]))
    return max(best)[1]


def fresh_rate_hz(time_s: Array, change: Array) -> float:
    """Return how many new pictures a second shows. Slow motion from an ordinary camera repeats them."""
    padded = np.pad(change, 2)
    nearby = np.lib.stride_tricks.sliding_window_view(padded, 5).max(1)
    moving = nearby > 0.5  # a still camera cannot show whether it repeats
    if moving.sum() < 20:
        return np.nan
    return float(np.mean(change[moving] > 0.2 * nearby[moving]) / np.median(np.diff(time_s)))
