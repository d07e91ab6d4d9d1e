"""Find replays: what lies between two showings of one logo wipe, and slow motion."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from cvkit.arrays import Array, stretches

WIPE_THUMBNAIL = (8, 6)
_WIPE_REACH_S = 0.8  # a wipe is gone this long before its middle, and this long after
_UNLIKE = 22.0  # mean grey levels between a wipe and the pictures around it
_ALIKE = 0.3  # of that, between two showings
_SAME_PATTERN = 0.35  # of their own contrast
_LEAST_DETAIL = 10.0  # a fade to black has none, and says nothing
_REPLAY_S = (1.5, 60.0)
_LONGEST_OPEN_S = 20.0


class Span(NamedTuple):
    first: int  # frames, with the wipes included
    last: int
    is_closed: bool = True  # False if one end is the footage's own, and not a wipe


def between_wipes(time_s: Array, middles: Array, grassy: Array) -> list[Span]:
    """Return the stretches between two showings of one wipe, and those that the footage cuts short.

    `middles` (frames, h, w, 3) are thumbnails of the middle of the picture, where logos pass.
    Live play between two replays is such a stretch too: `choose_replays` tells them apart.
    """
    pixels = middles.reshape(len(middles), -1)
    before, after = (
        np.searchsorted(time_s, time_s + reach).clip(max=len(time_s) - 1) for reach in (-_WIPE_REACH_S, _WIPE_REACH_S)
    )
    unlike = np.minimum(*(np.abs(pixels[other].astype(np.int16) - pixels).mean(1) for other in (before, after)))
    passing = stretches((unlike > _UNLIKE) & ~grassy)
    detail = np.zeros(len(time_s))
    for part in passing:
        detail[part] = middles[part].std((1, 2)).mean(1)
    flashes = [part.start + np.flatnonzero(detail[part] > _LEAST_DETAIL) for part in passing]
    # Two showings differ by little beside their surroundings, and beside the logo's own contrast:
    # another graphic in the channel's colours passes only the first test.
    tolerance = np.minimum(_ALIKE * unlike, _SAME_PATTERN * detail) * pixels.shape[1]
    flashes = [frames for frames in flashes if len(frames)]
    spans, wipes = [], []
    for number, first in enumerate(flashes):
        for second in flashes[number + 1 :]:
            if (apart_s := time_s[second[0]] - time_s[first[-1]]) > _REPLAY_S[1]:
                break
            alike = cdist(pixels[first], pixels[second], "cityblock") < np.minimum.outer(
                tolerance[first], tolerance[second]
            )
            if apart_s > _REPLAY_S[0] and alike.any():
                spans.append(Span(int(first[0]), int(second[-1])))
                wipes += [first, second]
                break
    if wipes and time_s[wipes[0][0]] - time_s[0] < _LONGEST_OPEN_S:
        spans.insert(0, Span(0, int(wipes[0][-1]), is_closed=False))
    if wipes and time_s[-1] - time_s[wipes[-1][-1]] < _LONGEST_OPEN_S:
        spans.append(Span(int(wipes[-1][0]), len(time_s) - 1, is_closed=False))
    return spans


def choose_replays(spans: list[Span], slowness: list[float]) -> list[Span]:
    """A wipe opens a replay or closes one, never both. Pair up as many as can be, and then take the slowest."""
    best: list[tuple[float, list[Span]]] = [(0.0, [])]
    for span, slow in zip(spans, slowness, strict=True):
        worth, chosen = max(option for option in best if not option[1] or option[1][-1].last < span.first)
        best.append((worth + (1 if span.is_closed else 0.05) + 0.5 * slow, [*chosen, span]))
    return max(best)[1]


def fresh_rate_hz(time_s: Array, change: Array) -> float:
    """Return how many new pictures a second shows. Slow motion from an ordinary camera repeats them."""
    padded = np.pad(change, 2)
    nearby = np.lib.stride_tricks.sliding_window_view(padded, 5).max(1)
    moving = nearby > 0.5  # a still camera cannot show whether it repeats
    if moving.sum() < 20:
        return np.nan
    return float(np.mean(change[moving] > 0.2 * nearby[moving]) / np.median(np.diff(time_s)))
