"""What keypoints say: where a person stands, which way he faces, and whether he is down."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter

from cvkit.arrays import Array
from cvkit.body import ANKLES, EARS, HIPS, KNEES, MIRRORED, SHOULDERS
from cvkit.camera import POSITION, ground, stature

_DOWN_BELOW = 0.38  # his shoulders' height over his ankles, in standing heights
_SPRAWLED = 0.8  # his box's width over its height: a pose that is merely wrong has an upright box
_LYING_M = 0.15  # the height of his hips then
_SWAP_GAIN = 0.6


def unswapped(keypoints: Array) -> Array:
    """A network may take left for right from one picture to the next. Undo that, and keep the majority's sides."""
    centred = keypoints[..., :2] - keypoints[:, HIPS, :2].mean(1, keepdims=True)
    kept, swapped = (
        np.linalg.norm(centred[1:, order] - centred[:-1], axis=2).sum(1) for order in (slice(None), MIRRORED)
    )
    flipped = np.cumsum(np.r_[False, swapped < _SWAP_GAIN * kept]) % 2 > 0
    flipped ^= median_filter(flipped, 9, mode="nearest")
    return np.where(flipped[:, None, None], keypoints[:, MIRRORED], keypoints)


def is_down(keypoints: Array, boxes: Array, cameras: Array, metres: Array) -> Array:
    """Take a run of frames, on screen. Return 1 where he is down, 0 where not, and NaN with no camera."""
    standing, (width, height) = stature(cameras, metres[:, None])[:, 0], (boxes[:, 2:] - boxes[:, :2]).T
    rise = (keypoints[:, ANKLES, 1].max(1) - keypoints[:, SHOULDERS, 1].mean(1)) / standing
    is_low = (np.abs(rise) < _DOWN_BELOW) & (width > _SPRAWLED * height)
    return np.where(np.isnan(rise), np.nan, median_filter(is_low, 7, mode="nearest"))


def footing(keypoints: Array, boxes: Array, cameras: Array, metres: Array) -> Array:
    """Return better places than the boxes' `metres`: a swinging arm or leg moves the box, and not the hips."""
    hips = keypoints[:, HIPS, :2].mean(1)
    lying = ground(cameras, hips[:, None], _LYING_M)[:, 0]
    away = metres - cameras[:, POSITION][:, :2]
    across = away[:, ::-1] * (1, -1) / np.linalg.norm(away, axis=1, keepdims=True)
    standing = metres + across * np.sum((lying - metres) * across, 1, keepdims=True).clip(-0.4, 0.4)
    better = np.where(is_down(keypoints, boxes, cameras, metres)[:, None] == 1, lying, standing)
    return np.where(np.isnan(better), metres, better)


def facing_deg(keypoints: Array, cameras: Array, metres: Array) -> Array:
    """Return the way that his body faces, anticlockwise from +x.

    His right side is on the right of the picture if he faces away. His nose and knees lead the way if he is side on.
    """
    x = keypoints[..., 0] / stature(cameras, metres[:, None])
    away = (np.diff(x[:, SHOULDERS]) + np.diff(x[:, HIPS]) + np.diff(x[:, EARS]))[:, 0] / 0.38
    nose, knees = x[:, 0] - x[:, EARS].mean(1), x[:, KNEES].mean(1) - (x[:, HIPS] + x[:, ANKLES]).mean(1) / 2
    right, away = gaussian_filter1d(np.array([(nose + knees) / 0.11, away]), 4, mode="nearest")
    line_of_sight = np.arctan2(*(metres - cameras[:, POSITION][:, :2]).T[::-1])
    return (np.degrees(line_of_sight - np.arctan2(right, away)) + 180) % 360 - 180
