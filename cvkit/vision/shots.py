"""Divide the footage into shots, and say what kind of view each one is."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from cvkit.arrays import Array
from cvkit.vision.cuts import Glance
from cvkit.vision.passages import Passage
from cvkit.vision.replays import WIPE_THUMBNAIL, between_wipes, choose_replays, fresh_rate_hz
from cvkit.vision.watching import Sample, grass_mask

_CLOSE_UP_GRASS = 0.1  # of the picture
_SLOW_MOTION_HZ = 17  # under the rate of any live camera
_WALKING_PACE = 0.9  # body heights a second


class Timeline:
    """Remembers a little of every frame as the footage goes by."""

    def __init__(self) -> None:
        self._frames: list[tuple[int, float, float, bool, bool]] = []
        self._middles = bytearray()
        self._looks: list[tuple[int, float, bool]] = []

    def note_frames(self, glances: Iterator[Glance]) -> Iterator[Glance]:
        for glance in glances:
            middle = cv2.resize(glance.thumbnail[3:15, 8:24], WIPE_THUMBNAIL, interpolation=cv2.INTER_AREA)
            grassy = bool(grass_mask(middle).mean() > 0.6)
            self._frames.append((glance.frame.index, glance.frame.time_s, glance.change, glance.starts_shot, grassy))
            self._middles += middle.tobytes()
            yield glance

    def note_samples(self, samples: Iterator[Sample]) -> Iterator[Sample]:
        for sample in samples:
            if sample.close_up is not None:
                self._looks.append((sample.frame, sample.grass, sample.close_up))
            yield sample

    def __len__(self) -> int:
        return len(self._frames)

    @property
    def shows_people_on_grass(self) -> bool:
        return any(person and grass > _CLOSE_UP_GRASS / 2 for _, grass, person in self._looks)

    def shots(self, passages: Sequence[Passage]) -> dict[str, Array]:
        """Return each frame's `frame`, `time_s`, `shot_id` and `view`."""
        frame, time_s, change, cut, grassy = (np.array(column) for column in zip(*self._frames, strict=True))
        spans = [slice(passage.frames[0] - frame[0], passage.frames[-1] - frame[0] + 1) for passage in passages]
        edges = [edge for span in spans for edge in (span.start, span.stop) if edge < len(frame)]
        cut[edges] = True
        shot_id = np.cumsum(cut) - 1

        looks = np.array(self._looks).reshape(-1, 3)
        looked = shot_id[looks[:, 0].astype(int) - frame[0]]
        votes = np.where((looks[:, 1] > _CLOSE_UP_GRASS) | (looks[:, 2] > 0), 2, -1)
        view = np.where(np.bincount(looked, votes, shot_id[-1] + 1) > 0, "closeup", "other")[shot_id]

        rates = np.array([fresh_rate_hz(time_s[span], change[span]) for span in spans])
        live_hz = np.nanmax(rates, initial=0)
        for span, rate in zip(spans, rates, strict=True):
            view[span] = "replay" if rate < min(_SLOW_MOTION_HZ, 0.7 * live_hz) else "wide"

        middles = np.frombuffer(self._middles, np.uint8).reshape(len(frame), *WIPE_THUMBNAIL[::-1], 3)
        wiped = between_wipes(time_s, middles, grassy)
        liveliness = np.zeros(len(frame))
        for span, passage in zip(spans, passages, strict=True):
            liveliness[span] = min(_pace(passage) / _WALKING_PACE, 1) * (view[span] == "wide")
        for first, last in choose_replays(wiped, [1 - liveliness[first:last].mean() for first, last in wiped]):
            view[first : last + 1] = "replay"
        for span in spans:  # a passage is one or the other, even if it reaches a frame or two into a wipe
            view[span] = view[(span.start + span.stop) // 2]
        shot_id = np.cumsum(cut | np.r_[False, view[1:] != view[:-1]]) - 1
        return {"frame": frame, "time_s": time_s, "shot_id": shot_id, "view": view}


def _pace(passage: Passage) -> float:
    """Return the people's mean speed across the picture, in body heights a second."""
    paces = [
        np.abs(track.steady[6:, 0] - track.steady[:-6, 0])
        / (track.time_s[6:] - track.time_s[:-6])
        / (track.steady[6:, 3] - track.steady[6:, 1])
        for track in passage.tracks
    ]
    return float(np.concatenate([[_WALKING_PACE], *paces]).mean())
