"""Divide the footage into shots, and say what kind of view each one is."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from cvkit.arrays import Array
from cvkit.vision.cuts import Glance
from cvkit.vision.detection import CONFIDENT
from cvkit.vision.grass import grass_mask
from cvkit.vision.passages import Passage
from cvkit.vision.replays import WIPE_THUMBNAIL, between_wipes, choose_replays, fresh_rate_hz
from cvkit.vision.watching import Sample

_CLOSE_UP_SHARE = 0.1  # of the picture
_SKIN = ((40, 137, 95), (235, 170, 125))  # Y, Cr, Cb
_SLOW_MOTION_HZ = 17  # under the rate of any live camera
_LIVELY_PACE = 1.2  # body heights a second


class Timeline:
    """Remembers a little of every frame as the footage goes by."""

    def __init__(self) -> None:
        self._frames: list[tuple[int, float, float, bool, bool]] = []
        self._middles = bytearray()

    def note_frames(self, glances: Iterator[Glance]) -> Iterator[Glance]:
        for glance in glances:
            middle = cv2.resize(glance.thumbnail[3:15, 8:24], WIPE_THUMBNAIL, interpolation=cv2.INTER_AREA)
            grassy = bool(grass_mask(middle).mean() > 0.6)
            self._frames.append((glance.frame.index, glance.frame.time_s, glance.change, glance.starts_shot, grassy))
            self._middles += middle.tobytes()
            yield glance

    def __len__(self) -> int:
        return len(self._frames)

    def shots(self, passages: Sequence[Passage], close_ups: Array) -> dict[str, Array]:
        """Return each frame's `frame`, `time_s`, `shot_id` and `view`."""
        frame, time_s, change, cut, grassy = (np.array(column) for column in zip(*self._frames, strict=True))
        spans = [slice(passage.frames[0] - frame[0], passage.frames[-1] - frame[0] + 1) for passage in passages]
        cut[[edge for span in spans for edge in (span.start, span.stop) if edge < len(frame)]] = True
        middles = np.frombuffer(self._middles, np.uint8).reshape(len(frame), *WIPE_THUMBNAIL[::-1], 3)
        view = _close_ups(close_ups, np.cumsum(cut) - 1, middles, frame[0])

        rates = np.array([fresh_rate_hz(time_s[span], change[span]) for span in spans])
        repeats = rates < min(_SLOW_MOTION_HZ, 0.7 * np.nanmax(rates, initial=0))
        liveliness = np.zeros(len(frame))
        for span, passage, is_slowed in zip(spans, passages, repeats, strict=True):
            view[span] = "replay" if is_slowed else "wide"
            liveliness[span] = 0 if is_slowed else min(_pace(passage) / _LIVELY_PACE, 1)

        wiped = between_wipes(time_s, middles, grassy)
        for replay in choose_replays(wiped, [1 - liveliness[each.first : each.last].mean() for each in wiped]):
            view[replay.first : replay.last + 1] = "replay"
        for span in spans:  # a passage is one or the other, even if it reaches a frame or two into a wipe
            view[span] = view[(span.start + span.stop) // 2]
        shot_id = np.cumsum(cut | np.r_[False, view[1:] != view[:-1]]) - 1
        return {"frame": frame, "time_s": time_s, "shot_id": shot_id, "view": view}


def close_up_looks(samples: Sequence[Sample]) -> Array:
    """Return rows of the frame, its share of grass, and the confidence that someone fills it."""
    return np.reshape(
        [(each.frame, each.grass, each.close_up) for each in samples if each.close_up is not None], (-1, 3)
    )


def shows_people_on_grass(looks: Array) -> bool:
    return bool(np.any((looks[:, 2] > CONFIDENT) & (looks[:, 1] > _CLOSE_UP_SHARE / 2)))


def _close_ups(looks: Array, shot_id: Array, middles: Array, first_frame: int) -> Array:
    """Call a shot a close-up if a third of the looks at it found grass, a whole person or a face."""
    frame, grass, person = looks.T
    looked = frame.astype(int) - first_frame
    skin = np.array([cv2.inRange(cv2.cvtColor(middles[at], cv2.COLOR_BGR2YCrCb), *_SKIN).mean() / 255 for at in looked])
    votes = np.where((grass > _CLOSE_UP_SHARE) | (skin > _CLOSE_UP_SHARE) | (person > 0), 2, -1)
    tally = np.bincount(shot_id[looked], votes, shot_id[-1] + 1)
    return np.where(tally > 0, "closeup", "other")[shot_id]


def _pace(passage: Passage) -> float:
    """Return the people's mean speed across the picture, in body heights a second."""
    paces = [
        np.abs(track.steady[6:, 0] - track.steady[:-6, 0])
        / (track.time_s[6:] - track.time_s[:-6])
        / (track.steady[6:, 3] - track.steady[6:, 1])
        for track in passage.tracks
    ]
    return float(np.concatenate([[_LIVELY_PACE], *paces]).mean())
