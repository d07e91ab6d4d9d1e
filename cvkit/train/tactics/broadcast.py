"""Give scenes the faults of tracking from a broadcast."""

from dataclasses import replace

import numpy as np

from cvkit.arrays import Array
from cvkit.insight.scenes import Scenes

_IMPUTED_M = 2.5  # along each axis


def as_broadcast(scenes: Scenes, rng: np.random.Generator, holder: Array | int = 0) -> Scenes:
    """Blur the places and the velocities. Those far from the ball are imputed, or in some scenes missing."""
    count = len(scenes)
    is_off = np.abs(scenes.xy[..., 0] - scenes.ball[:, :1]) > rng.uniform(15, 60, (count, 1))
    is_lost = (is_off & (rng.random((count, 1)) < 0.4)) | (rng.random(is_off.shape) < 0.02)
    blur_m = (rng.uniform(0, 0.5, (count, 1)) + _IMPUTED_M * is_off)[..., None]
    xy = np.where(is_lost[..., None], np.nan, scenes.xy + blur_m * rng.normal(size=scenes.xy.shape))
    xy[np.arange(count), holder] = scenes.xy[np.arange(count), holder]
    ball = scenes.ball + rng.normal(0, 0.15, scenes.ball.shape)
    velocity = scenes.velocity + 0.3 * rng.normal(size=xy.shape)
    return replace(scenes, xy=xy, velocity=velocity, ball=ball)
