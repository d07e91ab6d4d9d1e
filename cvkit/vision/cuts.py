"""Find hard cuts, from a thumbnail of every frame."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import cv2

from cvkit.arrays import Array
from cvkit.video.source import Converter, Frame

THUMBNAIL = (32, 18)
_NEIGHBOURS = 3  # frames either side: more than a run of repeated frames
_LEAST_CHANGE = 7.0  # grey levels
_STANDS_OUT = 2.5  # times the neighbours' change; a fast pan changes every frame alike
LONGEST_SHOT_S = 60  # a longer one is cut in pieces, which bounds the memory that it needs and the work that is lost


@dataclass
class Glance:
    frame: Frame
    thumbnail: Array
    change: float  # the mean difference from the frame before
    starts_shot: bool = False
    ends_shot: bool = False


def difference(a: Array, b: Array) -> float:
    return cv2.norm(a, b, cv2.NORM_L1) / a.size


def find_cuts(frames: Iterator[Frame]) -> Iterator[Glance]:
    """Yield every frame, marked where it is the first or the last of its shot."""
    window: deque[Glance | None] = deque([None] * (2 * _NEIGHBOURS + 1), 2 * _NEIGHBOURS + 1)
    started_s = 0.0
    for newest in chain(_glances(frames), [None] * (_NEIGHBOURS + 1)):
        window.append(newest)
        before, now = window[_NEIGHBOURS - 1], window[_NEIGHBOURS]
        if now:
            around = max((other.change for other in window if other and other is not now), default=0)
            is_cut = now.change > max(_LEAST_CHANGE, _STANDS_OUT * around)
            is_cut |= now.frame.time_s - started_s >= LONGEST_SHOT_S and newest is not None
            now.starts_shot = is_cut or not before or before.frame.source != now.frame.source
            started_s = now.frame.time_s if now.starts_shot else started_s
        if before:
            before.ends_shot = not now or now.starts_shot
            yield before


def _glances(frames: Iterator[Frame]) -> Iterator[Glance]:
    # Picking pixels is far cheaper than filtering them, and 25 of them make a fair average.
    pick = Converter((5 * THUMBNAIL[0], 5 * THUMBNAIL[1]), "POINT")
    last = None
    for frame in frames:
        thumbnail = cv2.resize(pick(frame), THUMBNAIL, interpolation=cv2.INTER_AREA)
        yield Glance(frame, thumbnail, 0.0 if last is None else difference(thumbnail, last))
        last = thumbnail
