"""Keep a small picture of each person until his passage is over, when it is known who is worth a closer look."""

from typing import NamedTuple

import cv2
import numpy as np

from cvkit.arrays import Array

_LONGEST_PX = 112  # a person who is taller is shrunk
_MARGIN = np.array([0.47, 0.63])  # from his middle, in his heights: what a pose network takes in


class Patch(NamedTuple):
    image: Array
    box: Array  # the person's, in this image


def cut_patches(image: Array, boxes: Array) -> list[Patch]:
    middles, sizes = (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]
    lengths = np.maximum(sizes[:, 1], sizes[:, 0] * 4 / 3)[:, None]
    lows, highs = ((middles + sign * _MARGIN * lengths).round().astype(int).clip(0) for sign in (-1, 1))
    scales = np.minimum(1, _LONGEST_PX / lengths)
    parts = (image[y1 : y2 + 1, x1 : x2 + 1] for (x1, y1), (x2, y2) in zip(lows.tolist(), highs.tolist(), strict=True))
    return [
        Patch(cv2.resize(part, None, fx=scale, fy=scale) if scale < 1 else part.copy(), box)
        for part, scale, box in zip(parts, scales[:, 0], (boxes - np.tile(lows, 2)) * scales, strict=True)
    ]
