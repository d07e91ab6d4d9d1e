"""Pose the people near the ball, through a whole passage."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cvkit.arrays import Array
from cvkit.body import KEYPOINTS
from cvkit.camera import ground
from cvkit.pitch import Pitch
from cvkit.vision.detection import feet
from cvkit.vision.patches import Patch
from cvkit.vision.pose import PoseEstimator
from cvkit.vision.tracking import Track

NEAREST = 5


@dataclass
class Poses:
    """In order of track, and then of time."""

    track: Array  # (n,): index in the passage
    row: Array  # (n,): index in the track
    keypoints: Array  # (n, 17, 3), on screen


def pose_near_ball(
    tracks: Sequence[Track], patches: Sequence[Sequence[Patch]], cameras: Array, ball: Array, pitch: Pitch,
    estimator: PoseEstimator,
) -> Poses:  # fmt: skip
    """`ball` (samples, 2) is in metres, and NaN where unknown: there, take the middle of the picture."""
    if not tracks:
        return Poses(np.zeros(0, int), np.zeros(0, int), np.zeros((0, len(KEYPOINTS), 3), np.float32))
    everyone, lengths = Track.concatenate(tracks), [len(track) for track in tracks]
    focus = np.where(np.isnan(ball), ground(cameras, np.zeros((1, 2)))[:, 0], ball)
    apart = np.linalg.norm(everyone.metres - focus[everyone.sample], axis=1)
    apart = np.where(np.isnan(apart), np.linalg.norm(feet(everyone.boxes), axis=1), apart)
    # Whoever stands beyond the lines may turn out to be no part of the match, so he takes nobody's place.
    order = np.argsort(apart, kind="stable")
    counts = pd.Series(~(pitch.outside_m(everyone.metres[order]) > 0.5), order)
    near = (counts.groupby(everyone.sample[order]).cumsum() - counts < NEAREST).sort_index().to_numpy()
    track, row = np.arange(len(tracks)).repeat(lengths), np.concatenate([np.arange(length) for length in lengths])
    # One more sample either side covers the frames in which the order changes.
    same = row[1:] > 0
    near = near | np.r_[False, near[:-1] & same] | np.r_[near[1:] & same, False]
    posed = everyone[near]
    shown = [patches[sample][index] for sample, index in zip(posed.sample, posed.detection, strict=True)]
    boxes = np.array([patch.box for patch in shown])
    keypoints = estimator.each([patch.image for patch in shown], boxes, mirrored=posed.sample % 2 > 0)
    scale = (posed.boxes[:, 3] - posed.boxes[:, 1]) / (boxes[:, 3] - boxes[:, 1])
    keypoints[..., :2] = (keypoints[..., :2] - boxes[:, None, :2]) * scale[:, None, None] + posed.boxes[:, None, :2]
    return Poses(track[near], row[near], keypoints.astype(np.float32))
