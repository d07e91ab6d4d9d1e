"""Find people and the ball in one picture."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from cvkit.arrays import Array
from cvkit.nets.runtime import Model

ROLES = ("player", "goalkeeper", "referee")

# The network's output: a cell for every STRIDE pixels, with these channels. A person's box is the
# distance to its four sides, and a ball's is an offset and a diameter, all in BOX_UNIT_PX.
STRIDE = 4
HEAT, PERSON_BOX, BALL_BOX, ROLE = slice(0, 2), slice(2, 6), slice(6, 9), slice(9, 12)
BOX_UNIT_PX = 16

CONFIDENT = 0.4  # weaker detections count only where a track expects them
_FAINTEST = (0.12, 0.05)  # person, ball
_MOST = (60, 8)
_BEST_PERSON_PX = 50  # the height at which the network is at its best for the time that it takes
_WIDTH_STEP_PX = 64  # OpenVINO sets itself up for each new shape, so use few
_NARROWEST_PX, _WIDEST_PX = 640, 1920


@dataclass
class Detections:
    """Each row is x1, y1, x2, y2 in the picture's pixels, then the confidence."""

    people: Array  # (n, 5)
    roles: Array  # (n, 3): the chance of each of ROLES, from looks alone
    balls: Array  # (m, 5): every candidate, best first

    @property
    def heights(self) -> Array:
        """Those of the confident people."""
        sure = self.people[self.people[:, 4] >= CONFIDENT]
        return sure[:, 3] - sure[:, 1]


class Detector:
    """`Detector()(bgr_image)` -> `Detections`."""

    def __init__(self, weights: Path | None = None) -> None:
        self.model = Model("detector", weights)

    def __call__(self, image: Array) -> Detections:
        """Look once to learn how big the people are, and again at the scale that suits them."""
        first = self.look(image, 1280)
        if not len(first.heights):
            return first
        return self.look(image, best_width(image.shape[1], 0.75 * float(np.median(first.heights))))

    def look(self, image: Array, width_px: int, top_px: float = 0) -> Detections:
        """Detect below `top_px`, with the picture scaled to `width_px`."""
        scale = width_px / image.shape[1]
        rows = max(1, int(np.ceil((len(image) - max(top_px, 0)) * scale / 32))) * 32
        top = max(0, round(len(image) - rows / scale))
        part = shrunk(image[top:], (width_px, min(rows, round((len(image) - top) * scale))))
        scales = np.array([scale, len(part) / (len(image) - top)] * 2)
        ((maps,),) = self.model(cv2.copyMakeBorder(part, 0, rows - len(part), 0, 0, cv2.BORDER_CONSTANT)[None])

        def rows_of(boxes: Array, chances: Array) -> Array:
            return np.c_[(boxes / scales + (0, top, 0, top)).clip(0, image.shape[1::-1] * 2), chances]

        centres, values, chances = _peaks(maps, 0)
        people = rows_of(np.tile(centres, 2) + values[:, PERSON_BOX] * BOX_UNIT_PX * (-1, -1, 1, 1), chances)
        roles = np.exp(values[:, ROLE])
        kept = _distinct(people)
        centres, values, chances = _peaks(maps, 1)
        ball = values[:, BALL_BOX] * BOX_UNIT_PX
        balls = rows_of(np.tile(centres + ball[:, :2], 2) + np.abs(ball[:, 2:]) / 2 * (-1, -1, 1, 1), chances)
        return Detections(people[kept], (roles / roles.sum(1, keepdims=True))[kept], balls)


def best_width(width_px: int, person_px: float, widest_px: int = _WIDEST_PX) -> int:
    """Return the width to scale a picture to, given how tall its people are."""
    steps = round(width_px * _BEST_PERSON_PX / max(person_px, 1) / _WIDTH_STEP_PX)
    return int(np.clip(steps * _WIDTH_STEP_PX, _NARROWEST_PX, widest_px))


def shrunk(image: Array, size: tuple[int, int]) -> Array:
    """Resize without aliasing, and several times faster than INTER_AREA at uneven ratios."""
    if image.shape[1] >= 2 * size[0]:
        return cv2.resize(shrunk(image, (2 * size[0], 2 * size[1])), size, interpolation=cv2.INTER_AREA)
    return image if image.shape[1::-1] == size else cv2.resize(image, size)


def overlaps(a: Array, b: Array) -> Array:
    """Return the intersection over union (n, m) of two sets of boxes."""
    sides = np.minimum(a[:, None, 2:4], b[:, 2:4]) - np.maximum(a[:, None, :2], b[:, :2])
    shared = sides.clip(0).prod(2)
    area_a, area_b = ((boxes[:, 2:4] - boxes[:, :2]).prod(1) for boxes in (a, b))
    return shared / (area_a[:, None] + area_b - shared + 1e-9)


def feet(boxes: Array) -> Array:
    """Return the middle (n, 2) of each box's bottom edge."""
    return np.c_[(boxes[:, 0] + boxes[:, 2]) / 2, boxes[:, 3]]


def _peaks(maps: Array, kind: int) -> tuple[Array, Array, Array]:
    """Return the pixel, the channels and the chance of each peak in one heat map, best first."""
    heat, faintest = maps[kind], _FAINTEST[kind]
    y, x = np.nonzero((heat > np.log(faintest / (1 - faintest))) & (heat == cv2.dilate(heat, np.ones((3, 3)))))
    best = np.argsort(-heat[y, x], kind="stable")[: _MOST[kind]]
    y, x = y[best], x[best]
    return (np.c_[x, y] + 0.5) * STRIDE, maps[:, y, x].T, 1 / (1 + np.exp(-heat[y, x]))


def _distinct(people: Array) -> Array:
    """Mark the boxes that have a size and are no copy of a better one."""
    copies = np.tril(overlaps(people, people) > 0.6, -1).sum(1)
    return ((people[:, 2:4] - people[:, :2]).min(1) > 1) & (copies == 0)
