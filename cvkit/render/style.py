"""The look of the overlays: colours, type and translucent shapes."""

from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from cvkit.arrays import Array
from cvkit.vision.kits import lab

Colour = tuple[int, ...]  # BGR

WHITE, INK = (250, 250, 250), (30, 24, 20)
REFEREE, UNKNOWN, BALL = (60, 225, 250), (170, 170, 170), (255, 255, 255)
SKELETON = (255, 245, 90)
_DISTINCT = ((235, 140, 30), (30, 130, 250))  # blue and orange, which colour-blind viewers can tell apart
_TOO_ALIKE = 40  # CIELAB
SUBPIXEL_BITS = 4

_FONT = cv2.FontFace("sans")


def team_colours(teams: list[dict[str, Any]]) -> tuple[Colour, ...]:
    """Return the shirts' colours, made vivid; or two stock colours if those look alike."""
    if not all(team["shirt"] for team in teams):
        return _DISTINCT
    shirts = np.array([[list(bytes.fromhex(team["shirt"][1:]))[::-1] for team in teams]], np.uint8)
    hue, saturation, value = cv2.cvtColor(shirts, cv2.COLOR_BGR2HSV)[0].T.astype(float)
    coloured = saturation * value / 255 > 28
    plain = np.where(value > 140, 250, 35)
    vivid = np.c_[
        hue, np.minimum(saturation * 1.45, 235) * coloured, np.where(coloured, np.minimum(value * 1.5, 255), plain)
    ]
    colours = cv2.cvtColor(vivid[None].astype(np.uint8), cv2.COLOR_HSV2BGR)[0]
    return _DISTINCT if np.linalg.norm(np.subtract(*lab(colours))) < _TOO_ALIKE else tuple(map(tuple, colours.tolist()))


def ink_on(colour: Colour) -> Colour:
    return INK if np.dot(colour, (0.11, 0.59, 0.3)) > 150 else WHITE


def fixed(points: Array) -> Any:
    """Return pixels in the fixed point that OpenCV draws smoothly with."""
    return np.round(np.asarray(points) * 2**SUBPIXEL_BITS).astype(np.int32)


def rounded_mask(width: int, height: int, radius: float) -> Array:
    """Return the opacity (height, width) of a rectangle with round corners."""
    y, x = np.indices((height, width), np.float32) + 0.5
    beyond = np.hypot(
        np.maximum(np.abs(x - width / 2) - width / 2 + radius, 0),
        np.maximum(np.abs(y - height / 2) - height / 2 + radius, 0),
    )
    return np.clip(radius - beyond + 0.5, 0, 1).astype(np.float32)


class Badge:
    """A small picture with soft edges, made once and stamped often."""

    def __init__(self, picture: Array, opacity: Array) -> None:
        self.picture, self._over, self._under = picture, opacity, 1 - opacity
        self.height, self.width = opacity.shape

    def stamp(self, image: Array, left: int, top: int) -> None:
        """Draw it, moved inside the image if need be."""
        left, top = max(min(left, image.shape[1] - self.width), 0), max(min(top, image.shape[0] - self.height), 0)
        part = image[top : top + self.height, left : left + self.width]
        if part.shape == self.picture.shape:
            part[:] = cv2.blendLinear(self.picture, part, self._over, self._under)


def write(image: Array, text: str, corner: tuple[int, int], size: int, colour: Colour) -> None:
    """`corner` is the left end of the baseline."""
    cv2.putText(image, text, corner, colour, _FONT, size, 450)


@lru_cache(1024)
def label(text: str, colour: Colour, height: int) -> Badge:
    """Return the text on a pill of colour."""
    size = round(height * 0.72)
    _, _, width, _ = cv2.getTextSize((0, 0), text, (0, 0), _FONT, size, 600)
    picture = np.full((height, width + round(height * 0.7), 3), colour, np.uint8)
    cv2.putText(picture, text, (round(height * 0.35), round(height * 0.76)), ink_on(colour), _FONT, size, 600)
    return Badge(picture, 0.92 * rounded_mask(picture.shape[1], height, height / 2.6))
