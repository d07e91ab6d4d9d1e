"""Link a passage's detections into tracks: ByteTrack, with the camera's motion taken out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cvkit.arrays import Array, Rows, spread
from cvkit.camera import PX, ground, stature
from cvkit.pitch import PERSON_M, Pitch
from cvkit.vision.detection import CONFIDENT, feet, overlaps
from cvkit.vision.motion import is_caption, steadied
from cvkit.vision.watching import SAMPLE_HZ, Sample

_RUN_OFF_M = 4.0  # beyond the lines; further out are the benches and the stands
_SIZE_RANGE = (0.25, 1.6)  # of a standing person's height: low enough for one who has fallen
_RUNNING_HEIGHT = 0.96  # of a standing person's
_LOST_FOR_S = 0.4  # longer gaps are bridged later, with the future known and the kits compared
_BUFFER = 0.25  # of a box, added around it: between two samples a sprinter moves his own width


@dataclass
class Track(Rows):
    """Detections of one person, in time order."""

    sample: Array  # (n,): index in the passage
    time_s: Array
    boxes: Array  # (n, 4), on screen
    steady: Array  # (n, 4): the boxes with the camera's motion taken out
    metres: Array  # (n, 2); NaN with no camera
    confidence: Array
    clear: Array  # (n,) bool: whole, and overlapping nobody
    roles: Array  # (n, 3)
    kits: Array  # (n, 4, 3)
    detection: Array  # (n,): index in the sample


def track_people(samples: Sequence[Sample], cameras: Array, steady: Array, aspect: float, pitch: Pitch) -> list[Track]:
    padding = _padding(samples, cameras)
    found = [
        _on_pitch(index, sample, cameras[index], steady[index], padding, aspect, pitch)
        for index, sample in enumerate(samples)
    ]
    everyone = Track.concatenate(found)
    ids = np.arange(len(everyone)) if len(samples) == 1 else _byte_track(found, [sample.time_s for sample in samples])
    order = np.argsort(ids, kind="stable")
    tracks = [everyone[rows] for rows in np.split(order, np.flatnonzero(np.diff(ids[order])) + 1)]
    return [
        track for track in tracks if (track.confidence >= CONFIDENT).any() and not is_caption(track.boxes, track.steady)
    ]


def statures(sample: Sample, camera: Array) -> Array:
    """Return the height of each confident box, over that of a person who stands there."""
    people = sample.people[sample.people[:, 4] >= CONFIDENT]
    expected = stature(camera, ground(camera, feet(people)))
    return (people[:, 3] - people[:, 1]) / expected


def _padding(samples: Sequence[Sample], cameras: Array) -> float:
    """Return the share of a box that lies below the point on which its person stands.

    Boxes are a little loose, and seen from above, the nearer foot is lower in the picture. Both add
    as much above as below, and the camera says how much they add in all.
    """
    ratios = np.concatenate([statures(samples[index], cameras[index]) for index in spread(len(samples), 40)])
    ratios = ratios[np.isfinite(ratios)]
    return float(np.clip((1 - _RUNNING_HEIGHT / np.median(ratios)) / 2, 0, 0.1)) if len(ratios) else 0.0


def _on_pitch(
    index: int, sample: Sample, camera: Array, steady: Array, padding: float, aspect: float, pitch: Pitch
) -> Track:
    boxes, confidence = sample.people[:, :4], sample.people[:, 4]
    middle, top, bottom = (boxes[:, 0] + boxes[:, 2]) / 2, boxes[:, 1], boxes[:, 3]
    cut_off = bottom > aspect / 2 - 2 * PX
    inset = padding * (bottom - top)
    by_feet = ground(camera, np.c_[middle, bottom - inset])
    by_head = ground(camera, np.c_[middle, top + inset], _RUNNING_HEIGHT * PERSON_M)
    metres = np.where((cut_off & np.isfinite(by_head[:, 1]))[:, None], by_head, by_feet)
    crowded = ((overlaps(boxes, boxes) > 0.08) & (confidence > 0.25) & ~np.eye(len(boxes), dtype=bool)).any(1)
    clear = ~crowded & ~cut_off & (np.abs(boxes[:, ::2]) < 0.5 - 2 * PX).all(1) & (confidence >= CONFIDENT)
    at = np.full(len(boxes), index)
    people = Track(
        at, np.full(len(at), sample.time_s), boxes, steadied(boxes, steady[None]), metres, confidence, clear,
        sample.roles, sample.kits, np.arange(len(at)),
    )  # fmt: skip
    if np.isnan(camera).any():
        return people[sample.on_grass]
    size = (bottom - top) / stature(camera, metres)
    return people[(pitch.outside_m(metres) < _RUN_OFF_M) & (size > _SIZE_RANGE[0]) & (size < _SIZE_RANGE[1])]


def _byte_track(found: Sequence[Track], times: Sequence[float]) -> Array:
    """Return a track id for each detection. One that joins no track gets an id of its own."""
    import supervision  # slow to import, and stills need neither
    import trackers

    tracker = trackers.ByteTrackTracker(
        lost_track_buffer=round(30 * _LOST_FOR_S),
        frame_rate=SAMPLE_HZ,
        track_activation_threshold=CONFIDENT,
        high_conf_det_threshold=CONFIDENT,
        minimum_consecutive_frames=1,
        minimum_iou_threshold=0.2,
        iou=trackers.BIoU(_BUFFER),
    )
    ids = []
    for people, time_s in zip(found, times, strict=True):
        rows = np.arange(len(people))
        tracked = tracker.update(
            supervision.Detections(people.steady / PX, None, people.confidence, rows), timestamp=time_s
        )
        ids.append(np.full(len(rows), -1))
        if len(tracked):
            ids[-1][tracked.class_id] = tracked.tracker_id
    every = np.concatenate(ids)
    return np.where(every < 0, -1 - np.arange(len(every)), every)
