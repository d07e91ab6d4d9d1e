"""Find the middle of the painted lines to a fraction of a pixel, as thin ridges of brightness."""

import cv2
import numpy as np

from cvkit.arrays import Array
from cvkit.camera import to_screen

SCAN_EVERY_PX = 8  # of a picture 1280 wide
_WIDTHS_PX = ((0.8, 3), (2.2, 8))  # the blur, and the distance to clear grass: far lines, then near ones
_LEAST_CONTRAST = 6.0  # grey levels, summed over the two widths
_MOST_POINTS = 900


def find_paint(grey: Array, where: Array) -> Array:
    """Return (n, 3): each ridge point on screen, and the screen axis along which it was crossed.

    `grey` is 1280 wide. `where` is a mask of the same shape.
    """
    down = _scan(grey, where)
    across = _scan(cv2.transpose(grey), where.T)
    pixels = np.r_[down[:, :2], across[:, 1::-1]]
    axes = np.r_[np.ones(len(down)), np.zeros(len(across))]
    strongest = np.argsort(-np.r_[down[:, 2], across[:, 2]])[:_MOST_POINTS]
    return np.c_[to_screen(pixels, (grey.shape[1], grey.shape[0])), axes][strongest]


def _scan(grey: Array, where: Array) -> Array:
    """Walk down some of the columns. Return the x, y and contrast of each ridge."""
    step = SCAN_EVERY_PX
    width = grey.shape[1] // step * step
    columns = np.array([grey[:, offset:width:step] for offset in (3, 4, 5)], np.float32).mean(0)
    ridge = np.zeros_like(columns)
    for blur, reach in _WIDTHS_PX:
        smooth = cv2.GaussianBlur(columns, (1, 0), 0, sigmaY=blur)
        flanks = np.maximum(smooth[: -2 * reach], smooth[2 * reach :])
        ridge[reach:-reach] += np.maximum(smooth[reach:-reach] - flanks, 0)
    peaks = (ridge > _LEAST_CONTRAST) & (ridge == cv2.dilate(ridge, np.ones((7, 1)))) & (where[:, 4:width:step] > 0)
    y, x = np.nonzero(peaks)
    above, top, below = ridge[y - 1, x], ridge[y, x], ridge[y + 1, x]
    return np.c_[x * step + 4, y + (below - above) / (2 * (2 * top - above - below) + 1e-6), top]
