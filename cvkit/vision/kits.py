"""Measure the colours that each detected person wears."""

import cv2
import numpy as np

from cvkit.arrays import Array

SHIRT, SHORTS, SOCKS, GRASS = range(4)

_ACROSS = np.linspace(0.15, 0.85, 8)  # of the box's width
_DOWN = np.array([np.linspace(0.2, 0.42, 5), np.linspace(0.5, 0.6, 5), np.linspace(0.76, 0.88, 5)])
_CENTRAL = np.array([np.exp(-(((_ACROSS - 0.5) / reach) ** 2)) for reach in (0.28, 0.35, 1)])
_AROUND_FEET = np.array([(x, y) for x in (-0.45, -0.35, 0.35, 0.45) for y in (-0.04, 0.03, 0.08)])  # in heights
# Shirts tell teams apart best, and lightness changes most with the light.
_IMPORTANCE = np.array([1, 0.6, 0.35])[:, None] * (0.7, 1, 1)


def measure_kits(image: Array, boxes: Array) -> Array:
    """Return BGR colours (n, 4, 3): the shirt, shorts and socks, and the grass that he stands on."""
    if not len(boxes):
        return np.zeros((0, 4, 3), np.float32)
    x1, y1, x2, y2 = boxes[:, :4].T[..., None]
    height = y2 - y1
    grass = np.median(_pixels(image, (x1 + x2) / 2 + height * _AROUND_FEET[:, 0], y2 + height * _AROUND_FEET[:, 1]), 1)
    x, y = np.tile(x1 + (x2 - x1) * _ACROSS, _DOWN.size), (y1 + height * _DOWN.ravel()).repeat(len(_ACROSS), 1)
    body = _pixels(image, x, y).reshape(len(boxes), *_DOWN.shape, len(_ACROSS), 3)
    # Grass shows between the limbs. It is turned down, not cut out, so that a green kit stays green.
    unlike = np.abs(body - grass[:, None, None, None]).sum(-1) / (grass.sum(1)[:, None, None, None] + 30)
    weights = (np.clip(unlike * 3 - 0.3, 0.1, 1) ** 2 * _CENTRAL[:, None])[..., None]
    worn = (body * weights).sum((2, 3)) / weights.sum((2, 3))
    return np.concatenate([worn, grass[:, None]], 1).astype(np.float32)


def _pixels(image: Array, x: Array, y: Array) -> Array:
    return image[y.astype(int).clip(0, image.shape[0] - 1), x.astype(int).clip(0, image.shape[1] - 1)].astype(
        np.float32
    )


def lit_grass(kits: Array) -> Array:
    """Return the grass's colour in the light, where part of the pitch may be in shadow."""
    return np.quantile(kits[:, GRASS], 0.8, axis=0)


def in_even_light(kits: Array, grass: Array) -> Array:
    """Return the shirt, shorts and socks (n, 3, 3) as they would look where the grass is `grass`."""
    gain = (grass.sum() + 20) / (kits[:, GRASS].sum(1) + 20)
    # Mowing stripes change the grass a little and the light not at all, so ignore small changes.
    stops = np.sign(np.log(gain)) * np.clip(np.abs(np.log(gain)) - 0.1, 0, 0.8)
    return (kits[:, :GRASS] * np.exp(0.8 * stops)[:, None, None]).clip(0, 255)


def lab(colours: Array) -> Array:
    """BGR (..., 3) -> CIELAB."""
    pixels = (colours.reshape(1, -1, 3) / 255).astype(np.float32)
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2Lab).reshape(colours.shape) if colours.size else colours


def signatures(worn: Array) -> Array:
    """Turn colours (..., 3, 3) into vectors (..., 9) whose distances say how different two kits look."""
    return (lab(worn) * _IMPORTANCE).reshape(*worn.shape[:-2], 9)
