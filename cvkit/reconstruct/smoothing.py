"""Smooth noisy positions, and fill the frames between them."""

import numpy as np
from scipy.linalg import solveh_banded

from cvkit.arrays import Array


def smooth(time_s: Array, at: Array, values: Array, weights: Array, cutoff_hz: float) -> Array:
    """Return the least-accelerating curve (len(time_s), k) near `values`, which were seen at rows `at`.

    This is Whittaker's smoother. With weights of 1, it halves a wobble at `cutoff_hz`.
    """
    if len(at) < 3:
        return interpolate(time_s, time_s[at], values)
    steps = np.diff(time_s)
    span = (steps[:-1] + steps[1:]) / 2
    stiffness = np.sqrt(1 / span / np.median(np.diff(time_s[at]))) / (2 * np.pi * cutoff_hz) ** 2
    curvature = np.array([1 / steps[:-1], -1 / steps[:-1] - 1 / steps[1:], 1 / steps[1:]]) * stiffness
    bands = np.zeros((3, len(time_s)))
    for band in range(3):
        for first in range(3 - band):
            bands[band, first : first + len(span)] += curvature[first] * curvature[first + band]
    bands[0, at] += weights
    pulled = np.zeros((len(time_s), values.shape[1]))
    pulled[at] = values * weights[:, None]
    return np.asarray(solveh_banded(bands, pulled, lower=True))


def smooth_robustly(time_s: Array, at: Array, values: Array, weights: Array, cutoff_hz: float, stray: float) -> Array:
    """As `smooth`, but values that lie further than `stray` from the curve count for little."""
    curve = smooth(time_s, at, values, weights, cutoff_hz)
    for _ in range(2):
        trust = 1 / (1 + np.sum((values - curve[at]) ** 2, 1) / stray**2)
        curve = smooth(time_s, at, values, weights * trust, cutoff_hz)
    return curve


def interpolate(time_s: Array, known_s: Array, values: Array) -> Array:
    """Join the rows of `values` by straight lines. Between a NaN and a number is NaN."""
    return np.column_stack([np.interp(time_s, known_s, column) for column in values.T])
