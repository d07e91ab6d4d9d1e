"""The array type of our signatures, and the few array idioms that several layers share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def stretches(mask: Array) -> list[slice]:
    """Return a slice for each unbroken stretch of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]


def spread(count: int, most: int) -> Array:
    """Return at most `most` indices, evenly spread over `count` items."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
