"""Find the middle of the painted lines to a fraction of a pixel, as thin ridges of brightness."""

import cv2
import numpy as np

from cvkit.arrays import Array
from cvkit.camera import to_screen
from cvkit.vision.detection import shrunk
from cvkit.vision.grass import grass_mask

SCAN_EVERY_PX = 8  # of a picture 1280 wide
_WIDTHS_PX = ((0.8, 3), (2.2, 8))  # the blur, and the distance to clear grass: far lines, then near ones
_LEAST_CONTRAST = 3.0  # grey levels, summed over the two widths
_OVER_TEXTURE = 2.5  # times what a tenth of the bare grass reaches
_FLANK_PX = 6
_MOST_POINTS = 900


def find_paint(image: Array, where: Array) -> Array:
    """Return (n, 3): each ridge point on screen, and the screen axis along which it was crossed.

    `where` is a mask of any size over the whole picture, which says where the pitch is.
    """
    size = (1280, round(1280 * image.shape[0] / image.shape[1]))
    grey = shrunk(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), size)
    small = grass_mask(cv2.resize(image, (size[0] // 2, size[1] // 2), interpolation=cv2.INTER_NEAREST))
    grass, where = (cv2.resize(mask.astype(np.uint8), size, interpolation=cv2.INTER_NEAREST) for mask in (small, where))
    down, across = _scan(grey, grass, where), _scan(cv2.transpose(grey), grass.T, where.T)
    pixels = np.r_[down[:, :2], across[:, 1::-1]]
    axes = np.r_[np.ones(len(down)), np.zeros(len(across))]
    strongest = np.argsort(-np.r_[down[:, 2], across[:, 2]])[:_MOST_POINTS]
    return np.c_[to_screen(pixels, size), axes][strongest]


def _scan(grey: Array, grass: Array, where: Array) -> Array:
    """Walk down some of the columns. Return the x, y and contrast of each ridge."""
    step = SCAN_EVERY_PX
    width = grey.shape[1] // step * step
    columns = np.array([grey[:, offset:width:step] for offset in (3, 4, 5)], np.float32).mean(0)
    ridge = np.zeros_like(columns)
    for blur, reach in _WIDTHS_PX:
        smooth = cv2.GaussianBlur(columns, (1, 0), 0, sigmaY=blur)
        flanks = np.maximum(smooth[: -2 * reach], smooth[2 * reach :])
        ridge[reach:-reach] += np.maximum(smooth[reach:-reach] - flanks, 0)
    # Lettering on the boards is all ridges, but has no grass on both sides.
    grass = grass[:, 4:width:step]
    between = (np.roll(grass, _FLANK_PX, 0) & np.roll(grass, -_FLANK_PX, 0) & where[:, 4:width:step]) > 0
    faintest = max(_LEAST_CONTRAST, _OVER_TEXTURE * np.quantile(np.r_[0, ridge[between][::7]], 0.9))
    y, x = np.nonzero((ridge > faintest) & (ridge == cv2.dilate(ridge, np.ones((7, 1)))) & between)
    above, top, below = ridge[y - 1, x], ridge[y, x], ridge[y + 1, x]
    return np.c_[x * step + 4, y + (below - above) / (2 * (2 * top - above - below) + 1e-6), top]
