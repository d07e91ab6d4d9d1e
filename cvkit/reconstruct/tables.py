"""Turn sampled passages into the rows of the frames and tracking tables, for every frame."""

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
import pandas as pd

from cvkit.arrays import Array, stretches
from cvkit.camera import MOUNT, ZOOM, Size, ground, homographies, on_screen, to_pixels
from cvkit.match import BOX, CAMERA_COLUMNS
from cvkit.pitch import BALL_RADIUS_M, Pitch
from cvkit.reconstruct.roles import Identity
from cvkit.reconstruct.smoothing import interpolate, smooth, smooth_robustly
from cvkit.vision.motion import steadied, unsteadied
from cvkit.vision.passages import Passage
from cvkit.vision.tracking import Track

BALL_ID = 0
_POSITION_CUTOFF_HZ = 0.75  # under a stride's rhythm, and over a change of direction's
_BOX_CUTOFF_HZ = 6.0  # over a stride's rhythm
_LONGEST_EXIT_S, _LONGEST_HIDDEN_S = 1.0, 3.0  # out of the picture, and behind someone
_STRAY_M = 0.6
_BALL_RUN_OFF_M = 4.0
_BALL_TOP_SPEED = 45.0  # m/s
_HOMOGRAPHY_BATCH = 32  # frames: each needs 200 kB while it is fitted


class FullRate:
    """A passage at the frame rate of its source."""

    def __init__(self, passage: Passage, time_s: Array, size: Size, pitch: Pitch) -> None:
        self.passage, self.time_s, self.size, self.pitch = passage, time_s, size, pitch
        self.frames = passage.frames[0] + np.arange(len(time_s))
        self.row_of_sample = passage.frames - passage.frames[0]
        self.cameras = interpolate(time_s, passage.time_s, passage.cameras)
        self.steady = interpolate(time_s, passage.time_s, passage.steady)
        self.calibrated = ~np.isnan(self.cameras[:, 0])

    def camera_rows(self) -> pd.DataFrame:
        cameras = self.cameras[self.calibrated]
        values = np.c_[np.degrees(cameras[:, :ZOOM]), np.exp(cameras[:, ZOOM]) * self.size[0], cameras[:, MOUNT]]
        rows = pd.DataFrame(values, columns=CAMERA_COLUMNS)
        batches = np.array_split(cameras, 1 + len(cameras) // _HOMOGRAPHY_BATCH)
        matrices = np.concatenate([homographies(batch, self.size, self.pitch) for batch in batches])
        return rows.assign(frame=self.frames[self.calibrated], homography=list(matrices.reshape(-1, 9)))

    def tracking_rows(self, identities: Sequence[Identity], ids: Iterator[int]) -> Iterator[pd.DataFrame]:
        for track, identity in zip(self.passage.tracks, identities, strict=True):
            if identity.role:
                rows = pd.concat([self._person(spell) for spell in self._spells(track)])
                yield rows.assign(track_id=next(ids), role=identity.role, team=identity.team)
        ball = self.passage.ball
        for flight in np.split(np.arange(len(ball.sample)), np.flatnonzero(~ball.follows))[1:]:
            yield self._ball(flight).assign(track_id=BALL_ID, role="ball", team=None)

    def _spells(self, track: Track) -> list[Track]:
        """Split a track at the gaps that a curve cannot be trusted to fill."""
        gaps_s = np.diff(track.time_s)
        at_edge = on_screen(track.boxes.reshape(-1, 2, 2), self.size[1] / self.size[0], margin=-0.02).sum(1) < 2
        left = (at_edge[:-1] | at_edge[1:]) & (gaps_s > _LONGEST_EXIT_S)
        breaks = 1 + np.flatnonzero(left | (gaps_s > _LONGEST_HIDDEN_S))
        return [track[rows] for rows in np.split(np.arange(len(track)), breaks)]

    def _span(self, samples: Array) -> tuple[slice, Array]:
        """Return the rows from the first of these samples to the last, and each one's place among them."""
        rows = self.row_of_sample[samples]
        return slice(rows[0], rows[-1] + 1), rows - rows[0]

    def _person(self, track: Track) -> pd.DataFrame:
        span, at = self._span(track.sample)
        time_s, weights = self.time_s[span], np.where(track.clear, 1, 0.4)
        boxes = unsteadied(smooth(time_s, at, track.steady, np.ones(len(at)), _BOX_CUTOFF_HZ), self.steady[span])
        metres = np.full((len(time_s), 2), np.nan)
        for stretch in stretches(self.calibrated[span]):
            if (own := (at >= stretch.start) & (at < stretch.stop)).any():
                first, last = at[own][[0, -1]]
                metres[first : last + 1] = smooth_robustly(
                    time_s[first : last + 1],
                    at[own] - first,
                    track.metres[own],
                    weights[own],
                    _POSITION_CUTOFF_HZ,
                    _STRAY_M,
                )
        return self._rows(span, at, boxes, metres, track.confidence)

    def _ball(self, flight: Array) -> pd.DataFrame:
        ball = self.passage.ball
        span, at = self._span(ball.sample[flight])
        time_s, steady = self.time_s[span], self.steady[span]
        boxes = unsteadied(interpolate(time_s, time_s[at], steadied(ball.boxes[flight], steady[at])), steady)
        metres = ground(self.cameras[span], (boxes[:, None, :2] + boxes[:, None, 2:]) / 2, BALL_RADIUS_M)[:, 0]
        # These take the ball to be on the grass. Where that cannot be so, its place is unknown.
        too_fast = np.linalg.norm(_velocity(metres, time_s), axis=1) > _BALL_TOP_SPEED
        metres[too_fast | (self.pitch.outside_m(metres) > _BALL_RUN_OFF_M)] = np.nan
        return self._rows(span, at, boxes, metres, ball.confidence[flight])

    def _rows(self, span: slice, at: Array, boxes: Array, metres: Array, confidence: Array) -> pd.DataFrame:
        time_s = self.time_s[span]
        detected = np.full(len(time_s), np.nan)
        detected[at] = confidence
        corners = boxes.reshape(-1, 2, 2)
        pixels = (to_pixels(corners, self.size) + 0.5).clip(0, self.size).reshape(-1, 4)
        shown = on_screen(corners.mean(1), self.size[1] / self.size[0]) & (pixels[:, 2:] > pixels[:, :2]).all(1)
        pixels[~shown] = np.nan
        values = np.c_[metres, _velocity(metres, time_s), pixels, detected].astype(np.float32)
        rows = pd.DataFrame(values, columns=["x", "y", "vx", "vy", *BOX, "confidence"])
        rows = rows.assign(
            frame=self.frames[span], time_s=time_s, source=np.where(np.isnan(detected), "interpolated", "detected")
        )
        return rows[shown | ~np.isnan(metres[:, 0])]


def _velocity(metres: Array, time_s: Array) -> Array:
    return np.gradient(metres, time_s, axis=0) if len(time_s) > 1 else np.full_like(metres, np.nan)


def build_tables(
    frames: pd.DataFrame,
    passages: Sequence[Passage],
    identities: Sequence[Sequence[Identity]],
    size: Size,
    pitch: Pitch,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return `frames` with its cameras, and the tracking table."""
    time_s, first, ids = frames.time_s.to_numpy(), frames.frame.iloc[0], count(BALL_ID + 1)
    cameras, tracking = [], []
    for passage, cast in zip(passages, identities, strict=True):
        full = FullRate(passage, time_s[passage.frames[0] - first : passage.frames[-1] - first + 1], size, pitch)
        cameras.append(full.camera_rows())
        if rows := list(full.tracking_rows(cast, ids)):
            tracking.append(pd.concat(rows).sort_values(["frame", "track_id"]))
    if cameras:
        frames = frames.merge(pd.concat(cameras), "left", "frame")
    return frames, pd.concat(tracking) if tracking else pd.DataFrame()
