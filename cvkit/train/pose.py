"""Examples and loss for the pose network."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor

from cvkit.arrays import Array
from cvkit.body import MIRRORED
from cvkit.nets.pose import CROP, STRIDE
from cvkit.train.augment import degrade, log_uniform, regrade
from cvkit.train.people import Person, draw, people_in
from cvkit.train.stills import Still
from cvkit.vision.pose import as_input, framing

_MIDDLE = (np.array(CROP) - 1) / 2
_PIXELS = np.indices(CROP, np.float32).T.copy()
_BEND_PX = 4.5
_TARGET_SIGMA = 0.9  # cells


class Athletes:
    """Draws a crop, turned, shrunk and partly hidden, and its keypoints in cells with their weights."""

    def __init__(self, stills: Sequence[Still]) -> None:
        self.people, self.chances = people_in(stills)

    def __call__(self, rng: np.random.Generator) -> tuple[Array, ...]:
        person: Person = draw(self.people, self.chances, rng)
        (middle,), (scale,) = framing(person.box[None], CROP)
        image, joints = person.still.image, person.joints.copy()
        # Most people in a broadcast are far smaller than the crop.
        shrink = min(1, scale * log_uniform(rng, 0.45, 1.8))
        image = cv2.resize(image, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        angle = rng.normal(0, 16) if rng.random() < 0.9 else rng.uniform(-180, 180)
        linear = cv2.getRotationMatrix2D((0, 0), angle, scale)[:, :2] * rng.uniform(0.85, 1.15, 2)
        if rng.random() < 0.5:
            linear[0], joints = -linear[0], joints[MIRRORED]
        centre = _MIDDLE + rng.normal(0, 4, 2)
        to_crop = np.c_[linear / shrink, centre - linear @ (middle - 0.5 / shrink)]
        image = degrade(regrade(image, rng), rng, 0.3)
        crop = cv2.warpAffine(image[..., rng.permutation(3)] if rng.random() < 0.3 else image, to_crop, CROP)
        if rng.random() < 0.35:  # someone in the way
            (x, y), (width, height) = rng.integers(CROP), rng.integers(12, 40, 2)
            other = draw(self.people, self.chances, rng).still.image
            hidden = crop[y : y + height, x : x + width]
            hidden[:] = cv2.resize(other, hidden.shape[1::-1])
        places = (joints[:, :2] - middle) @ linear.T + centre
        if rng.random() < 0.6:
            crop, places = _bent(crop, places, rng)
        known = ((places >= 0) & (places < CROP)).all(1)
        cells = np.nan_to_num((places - (STRIDE - 1) / 2) / STRIDE)
        return as_input([crop])[0], cells.astype(np.float32), known.astype(np.float32)


def _bent(crop: Array, places: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Bend the picture smoothly, which makes a new pose of an old one."""
    field = cv2.resize(rng.normal(0, _BEND_PX, (4, 3, 2)).astype(np.float32), CROP, interpolation=cv2.INTER_CUBIC)
    moved = places
    for _ in range(4):
        x, y = np.nan_to_num(moved).round().astype(int).clip(0, np.array(CROP) - 1).T
        moved = places - field[y, x]
    return cv2.remap(crop, _PIXELS + field, None, cv2.INTER_LINEAR), moved  # type: ignore[call-overload]


def loss(heat: Tensor, cells: Tensor, known: Tensor) -> dict[str, Tensor]:
    rows, columns = (torch.arange(length, device=heat.device) for length in heat.shape[2:])
    squares = (columns - cells[..., 0, None, None]) ** 2 + (rows[:, None] - cells[..., 1, None, None]) ** 2
    target = (-squares / 2 / _TARGET_SIGMA**2).flatten(2).softmax(2)
    surprise = -(target * heat.flatten(2).log_softmax(2)).sum(2)
    return {"keypoints": (surprise * known).sum() / (known.sum() + 1)}
