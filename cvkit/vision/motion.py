"""Follow the scenery from one picture to the next, to learn how the camera moved."""

from collections import deque

import cv2
import numpy as np

from cvkit.arrays import Array
from cvkit.camera import PX, to_screen
from cvkit.vision.detection import shrunk

FLOW_POINTS = 32
_WIDTH_PX = 640
_CELL_PX = 40  # one feature per cell, so that captions and players are outvoted
_FEWEST_AGREEING = 12
_STILL_PX, _AGREES_PX = 0.3, 0.8
_MEMORY = 5  # pictures back, to see a dissolve that is too slow to show between two
_CHANGED_LEVELS, _CHANGED_SHARE = 18, 0.3
_LEAST_LIKENESS = 0.36  # a correlation; unbroken play stays above 0.45


class SceneryFollower:
    def __init__(self) -> None:
        self._last: Array | None = None
        self._motion: Array = np.eye(3)
        self._earlier: deque[tuple[Array, Array]] = deque(maxlen=_MEMORY)  # small pictures, and their motion since

    def follow(self, image: Array) -> Array | None:
        """Return (2, FLOW_POINTS, 2): points on screen in the last picture and in this one.

        Return None if this picture does not carry on from the last, as in a wipe or a dissolve.
        """
        size = (_WIDTH_PX, max(2, round(_WIDTH_PX * image.shape[0] / image.shape[1] / _CELL_PX * 4)) * _CELL_PX // 4)
        grey = shrunk(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), size)
        last, self._last = self._last, grey
        pairs = None if last is None else self._match(last, grey)
        small = cv2.blur(shrunk(grey, (size[0] // 4, size[1] // 4)), (3, 3))
        if pairs is None or self._has_changed(small):
            pairs, self._motion = None, np.eye(3)
            self._earlier.clear()
        self._earlier.append((small, np.eye(3)))
        if pairs is None:
            return None
        chosen = np.linspace(0, pairs.shape[1] - 1, FLOW_POINTS).round().astype(int)
        stretch = image.shape[0] / image.shape[1] * size[0] / size[1]
        return to_screen(pairs[:, chosen], size) * (1, stretch)

    def _match(self, last: Array, grey: Array) -> Array | None:
        before = _features(last)
        if len(before) < _FEWEST_AGREEING:
            return None
        expected = cv2.perspectiveTransform(before[None], self._motion)[0]
        after, found, _ = cv2.calcOpticalFlowPyrLK(
            last, grey, before, expected, winSize=(16, 16), maxLevel=3, flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.02),
        )  # fmt: skip
        pairs = np.array([before, after])[:, found.ravel() > 0]
        # Captions stand still and are the sharpest things in the picture, so they would win a plain vote.
        still = np.linalg.norm(pairs[1] - pairs[0], axis=1) < _STILL_PX
        for voters, fewest in ((pairs[:, ~still], max(_FEWEST_AGREEING, still.sum() / 3)), (pairs, _FEWEST_AGREEING)):
            if voters.shape[1] >= fewest:
                motion, agreeing = cv2.findHomography(voters[0], voters[1], cv2.RANSAC, _AGREES_PX, maxIters=400)
                if motion is not None and agreeing.sum() >= fewest:
                    self._motion = motion
                    is_pan = np.median(np.linalg.norm(np.subtract(*voters), axis=1)) > _AGREES_PX
                    if is_pan or voters is pairs:
                        return voters[:, agreeing.ravel() > 0]
        return None

    def _has_changed(self, small: Array) -> bool:
        quarter = np.diag([0.25, 0.25, 1])
        for _, motion in self._earlier:
            motion[:] = quarter @ self._motion @ np.linalg.inv(quarter) @ motion
        oldest, motion = self._earlier[0]
        moved = cv2.warpPerspective(oldest, motion, small.shape[::-1], small.copy(), borderMode=cv2.BORDER_TRANSPARENT)
        is_covered = np.mean(cv2.absdiff(moved, small) > _CHANGED_LEVELS) > _CHANGED_SHARE
        # Two views of grass differ little in level, but their fine detail has nothing in common.
        before, now = _detail(moved), _detail(small)
        return bool(is_covered or before @ now < _LEAST_LIKENESS * np.sqrt(before @ before * (now @ now)))


def _detail(grey: Array) -> Array:
    """Squashed, so that faint mowing stripes count as much as bright players."""
    return np.tanh((grey - cv2.blur(grey.astype(np.float32), (13, 13))) / 3).ravel()


def _features(grey: Array) -> Array:
    """Return the best corner (n, 2) of each cell that has one."""
    strength, cell = cv2.cornerMinEigenVal(cv2.pyrDown(grey), 5), _CELL_PX // 2
    rows, columns = strength.shape[0] // cell, strength.shape[1] // cell
    tiles = strength[: rows * cell, : columns * cell].reshape(rows, cell, columns, cell).swapaxes(1, 2)
    cells = tiles.reshape(rows * columns, cell * cell)
    (row, column), (y, x) = np.divmod(np.arange(len(cells)), columns), np.divmod(cells.argmax(1), cell)
    return (2 * np.c_[column * cell + x, row * cell + y]).astype(np.float32)[cells.max(1, initial=0) > 4e-6]


def steadying(flows: Array) -> Array:
    """Return a scale and a shift (n + 1, 3) that take each picture's screen to the first one's."""
    middles = flows.mean(2)
    spreads = np.linalg.norm(flows - middles[:, :, None], axis=(2, 3)) + 1e-9
    scales = np.cumprod(np.r_[1, spreads[:, 0] / spreads[:, 1]])[:, None]
    shifts = np.cumsum(np.r_[np.zeros((1, 2)), scales[:-1] * middles[:, 0] - scales[1:] * middles[:, 1]], axis=0)
    return np.c_[scales, shifts]


def steadied(boxes: Array, steady: Array) -> Array:
    """Take the camera's motion out of boxes on screen (n, 4), given each one's row of `steadying`."""
    return boxes * steady[:, :1] + np.tile(steady[:, 1:], 2)


def is_caption(boxes: Array, steady_boxes: Array) -> bool:
    """A logo stays on the same pixels however the camera moves. A player whom it follows never quite does."""
    wander, travel = (np.linalg.norm((each[:, :2] + each[:, 2:]).std(0)) / 2 for each in (boxes, steady_boxes))
    return bool(wander < min(4 * PX, travel / 6))


def unsteadied(boxes: Array, steady: Array) -> Array:
    return (boxes - np.tile(steady[:, 1:], 2)) / steady[:, :1]
