"""Fill in a sampled passage at the frame rate of its source."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from cvkit.arrays import Array, stretches
from cvkit.camera import MOUNT, ZOOM, Size, homographies, lifted, on_screen, project, to_pixels
from cvkit.pitch import BALL_RADIUS_M, Pitch
from cvkit.reconstruct.posture import facing_deg, footing, is_down, unswapped
from cvkit.reconstruct.smoothing import interpolate, smooth, smooth_robustly
from cvkit.schemas import BOX, CAMERA_COLUMNS
from cvkit.vision.detection import feet
from cvkit.vision.motion import steadied, unsteadied
from cvkit.vision.passages import Passage
from cvkit.vision.tracking import Track

BALL_ID = 0
_POSITION_CUTOFF_HZ = 0.75  # under a stride's rhythm, and over a change of direction's
_BOX_CUTOFF_HZ = 6.0  # over a stride's rhythm
_LONGEST_EXIT_S, _LONGEST_HIDDEN_S = 1.0, 3.0  # out of the picture, and behind someone
_STRAY_M = 0.6
_POSE_CUTOFF_HZ = 4.0
_LONGEST_UNPOSED_S = 0.6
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

    def tracking_rows(self, first_id: int) -> Iterator[dict[str, Array]]:
        for index, track in enumerate(self.passage.tracks):
            for spell in self._spells(track):
                yield self._person(spell, first_id + index)
        yield from self._ball()

    def pose_rows(self, first_id: int) -> Iterator[dict[str, Any]]:
        for index, track, keypoints in self._posed():
            span, at = self._span(track.sample)
            time_s, cameras = self.time_s[span], self.cameras[span]
            # Limbs are smoothed about the box, which moves with him and with the camera.
            anchors = steadied(track.boxes, self.steady[span][at])
            boxes = unsteadied(smooth(time_s, at, anchors, np.ones(len(at)), _BOX_CUTOFF_HZ), self.steady[span])
            limbs: Array = (keypoints[..., :2] - feet(track.boxes)[:, None]).reshape(len(at), -1)
            limbs = smooth(time_s, at, limbs, np.ones(len(at)), _POSE_CUTOFF_HZ).reshape(len(time_s), -1, 2)
            points, metres = limbs + feet(boxes)[:, None], interpolate(time_s, track.time_s, track.metres)
            pixels = (to_pixels(points, self.size) + 0.5).round(1)
            confidence = interpolate(time_s, track.time_s, keypoints[..., 2]).round(2)
            yield {
                "frame": self.frames[span],
                "track_id": np.full(len(time_s), first_id + index),
                "keypoints": np.dstack([pixels, confidence]).astype(np.float32).reshape(len(time_s), -1),
                "facing_deg": facing_deg(points, cameras, metres),
                "fallen": is_down(points, boxes, cameras, metres),
            }

    def stand_by_pose(self) -> None:
        """Correct the tracks' places, where there is a pose to tell by."""
        for index, track, keypoints in self._posed():
            whole = self.passage.tracks[index]
            better = footing(keypoints, track.boxes, self.passage.cameras[track.sample], track.metres)
            whole.metres[np.searchsorted(whole.sample, track.sample)] = better

    def _posed(self) -> Iterator[tuple[int, Track, Array]]:
        """Yield each unbroken run of one person's poses, with his index and that part of his track."""
        poses, tracks = self.passage.poses, self.passage.tracks
        for index in np.unique(poses.track):
            own = np.flatnonzero(poses.track == index)
            gaps = np.diff(tracks[index].time_s[poses.row[own]]) > _LONGEST_UNPOSED_S
            for run in np.split(own, 1 + np.flatnonzero(gaps)):
                yield index, tracks[index][poses.row[run]], unswapped(poses.keypoints[run])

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

    def _person(self, track: Track, track_id: int) -> dict[str, Array]:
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
        return self._rows(track_id, span, at, boxes, lifted(metres, np.nan), track.confidence)

    def _ball(self) -> Iterator[dict[str, Array]]:
        ball, places = self.passage.ball, self.passage.ball_places
        # A flight carries it over a gap that is too long for a straight line.
        flown = np.r_[False, (np.diff(ball.sample) > 1) & ~np.isnan(places[ball.sample[1:] - 1, 2])][: len(ball.sample)]
        for run in np.split(np.arange(len(ball.sample)), np.flatnonzero(~ball.follows & ~flown))[1:]:
            span, at = self._span(ball.sample[run])
            time_s, steady = self.time_s[span], self.steady[span]
            boxes = unsteadied(interpolate(time_s, time_s[at], steadied(ball.boxes[run], steady[at])), steady)
            samples = np.arange(ball.sample[run[0]], ball.sample[run[-1]] + 1)
            samples = samples[np.isin(samples, ball.sample) | ~np.isnan(places[samples, 0])]
            metres = interpolate(time_s, self.passage.time_s[samples], places[samples])
            shift = project(self.cameras[span], metres[:, None])[:, 0] - (boxes[:, :2] + boxes[:, 2:]) / 2
            shift[at] = 0
            boxes += np.tile(np.where(metres[:, 2:] > 2 * BALL_RADIUS_M, shift, 0), 2)
            metres[np.linalg.norm(_velocity(metres[:, :2], time_s), axis=1) > _BALL_TOP_SPEED] = np.nan
            yield self._rows(BALL_ID, span, at, boxes, metres, ball.confidence[run])

    def _rows(
        self, track_id: int, span: slice, at: Array, boxes: Array, metres: Array, confidence: Array
    ) -> dict[str, Array]:
        time_s = self.time_s[span]
        detected = np.full(len(time_s), np.nan)
        detected[at] = confidence
        corners = boxes.reshape(-1, 2, 2)
        pixels = (to_pixels(corners, self.size) + 0.5).clip(0, self.size).reshape(-1, 4)
        shown = on_screen(corners.mean(1), self.size[1] / self.size[0]) & (pixels[:, 2:] > pixels[:, :2]).all(1)
        pixels[~shown] = np.nan
        kept = shown | ~np.isnan(metres[:, 0])
        values = np.c_[metres, _velocity(metres[:, :2], time_s), pixels, detected][kept].astype(np.float32)
        keys = {"frame": self.frames[span][kept], "time_s": time_s[kept], "track_id": np.full(len(values), track_id)}
        return keys | dict(zip(["x", "y", "z", "vx", "vy", *BOX, "confidence"], values.T, strict=True))


def _velocity(metres: Array, time_s: Array) -> Array:
    return np.gradient(metres, time_s, axis=0) if len(time_s) > 1 else np.full_like(metres, np.nan)
