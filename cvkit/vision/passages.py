"""Group samples into passages, and work out the camera, the tracks and the ball of each wide one.

A passage is an unbroken stretch of one camera's view of grass. A cut, a wipe or a dissolve ends it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from cvkit.arrays import Array
from cvkit.pitch import Pitch
from cvkit.vision.ball import BallPath, find_ball
from cvkit.vision.following import follow_camera
from cvkit.vision.motion import steadying
from cvkit.vision.tracking import Track, track_people
from cvkit.vision.watching import Sample, flows

_SHORTEST_S = 0.5  # anything shorter is part of a transition


@dataclass
class Passage:
    frames: Array  # (samples,)
    time_s: Array
    cameras: Array  # (samples, 11); NaN where not sure
    steady: Array  # (samples, 3): from `steadying`
    tracks: list[Track]
    ball: BallPath


def unbroken(samples: Iterator[Sample]) -> Iterator[list[Sample]]:
    group: list[Sample] = []
    for sample in samples:
        if group and sample.flow is None:
            yield group
            group = []
        group.append(sample)
    if group:
        yield group


def wide_passage(samples: Sequence[Sample], aspect: float, pitch: Pitch, brief_footage: bool) -> Passage | None:
    """Return None unless the samples show wide play."""
    times = np.array([sample.time_s for sample in samples])
    if (times[-1] - times[0] < _SHORTEST_S and not brief_footage) or not any(sample.looks_wide for sample in samples):
        return None
    cameras = follow_camera(samples, pitch)
    if np.isnan(cameras).all() and np.mean([sample.looks_wide for sample in samples]) < 0.7:
        return None
    steady = steadying(flows(samples))
    tracks = track_people(samples, cameras, steady, aspect, pitch)
    frames = np.array([sample.frame for sample in samples])
    return Passage(frames, times, cameras, steady, tracks, find_ball(samples, cameras, steady, pitch))
