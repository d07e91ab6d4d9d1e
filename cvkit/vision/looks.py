"""What tells a player from his team-mates: his number, his hair, skin and boots, and his height."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from cvkit.arrays import Array, spread
from cvkit.camera import stature
from cvkit.vision import pose
from cvkit.vision.kits import GRASS, lab
from cvkit.vision.numbers import NUMBERS, NumberReader
from cvkit.vision.patches import Patch
from cvkit.vision.refining import crop
from cvkit.vision.tracking import Track

PORTRAIT, PORTRAITS = (48, 72), 4
TRAITS = 7

_READ_EVERY = 3  # samples
_MOST_READS, _MOST_VIEWS = 60, 12
_LEGIBLE_FROM_PX = 36  # a person's height
_MISREAD = 0.03  # the chance that a picture misleads, however clear it seems
_FIGURE = (8, 24)
_HAIR, _FACE, _KNEES, _BOOTS = slice(0, 2), slice(2, 4), slice(15, 17), slice(22, 24)  # its rows


@dataclass
class Looks:
    """A row for each track of a passage."""

    numbers: Array  # (n, 100): the log likelihood of each, over that of a number at random
    appearance: Array  # (n, 7): the lightness of hair, face and knees, the boots in CIELAB, and log height; or NaN
    views: Array  # (n,): how many clear pictures that is from
    portraits: Array  # (n,) bytes: a JPEG of a few pictures in a row


def study_looks(
    tracks: Sequence[Track], patches: Sequence[Sequence[Patch]], cameras: Array, reader: NumberReader
) -> Looks:
    clear = [track[track.clear] for track in tracks]
    legible = [
        [each for each in _shown(track[::_READ_EVERY], patches, _MOST_READS) if _height(each) > _LEGIBLE_FROM_PX]
        for track in clear
    ]
    shirts = [patch for some in legible for patch in some]
    chances = reader.each([patch.image for patch in shirts], np.reshape([patch.box for patch in shirts], (-1, 4)))
    reads = np.split(chances, np.cumsum([len(some) for some in legible], dtype=int))[:-1]
    portraits = [
        _portraits(_shown(best if len(best) >= PORTRAITS else track, patches, PORTRAITS), some, read)
        for track, best, some, read in zip(tracks, clear, legible, reads, strict=True)
    ]
    return Looks(
        np.reshape([vote(read) for read in reads], (-1, NUMBERS)).astype(np.float32),
        np.reshape([_appearance(track, patches, cameras) for track in clear], (-1, TRAITS)).astype(np.float32),
        np.array([len(track) for track in clear], np.float32),
        np.array(portraits, bytes),
    )


def _height(patch: Patch) -> float:
    return float(patch.box[3] - patch.box[1])


def _shown(track: Track, patches: Sequence[Sequence[Patch]], most: int) -> list[Patch]:
    return [patches[track.sample[row]][track.detection[row]] for row in spread(len(track), most)]


def vote(chances: Array) -> Array:
    """Add up one track's readings (n, 100). They share their mistakes, so ten say far less than ten times one."""
    telling = np.minimum(2 * chances.max(1, initial=0), 1)
    total = telling @ np.log((1 - _MISREAD) * NUMBERS * chances + _MISREAD)
    return 1.2 * total / (1 + telling.sum()) ** 0.7


def _appearance(track: Track, patches: Sequence[Sequence[Patch]], cameras: Array) -> Array:
    if not len(track):
        return np.full(TRAITS, np.nan)
    figures = np.array([_figure(patch) for patch in _shown(track, patches, _MOST_VIEWS)], np.float32)
    grass = track.kits[spread(len(track), _MOST_VIEWS), GRASS, None, None]
    # Grass shows around him, so weigh each pixel by how unlike it that is. It also says how he is lit.
    weights = (np.abs(figures - grass).sum(3, keepdims=True) + 1) ** 2
    evened = figures * np.sqrt(300 / (grass.sum(3, keepdims=True) + 20))
    parts = [
        np.average(evened[:, rows], (0, 1, 2), weights[:, rows].repeat(3, 3)) for rows in (_HAIR, _FACE, _KNEES, _BOOTS)
    ]
    colours = lab(np.clip(parts, 0, 255))
    heights = (track.boxes[:, 3] - track.boxes[:, 1]) / stature(cameras[track.sample], track.metres[:, None])[:, 0]
    return np.r_[colours[:3, 0], colours[3], np.log(np.median(heights))]


def _figure(patch: Patch) -> Array:
    x1, y1, x2, y2 = patch.box.astype(int).clip(0)
    return cv2.resize(patch.image[y1 : y2 + 1, x1 : x2 + 1], _FIGURE)


def _portraits(spaced: list[Patch], read: list[Patch], chances: Array) -> bytes:
    """Show him at even intervals, but first as his number is clearest."""
    if chances.max(initial=0) > 0.3:
        spaced[0] = read[chances.max(1).argmax()]
    middles, scales = pose.framing(np.array([patch.box for patch in spaced]), PORTRAIT)
    row = [
        crop(patch.image, middle, 1.15 * scale, PORTRAIT)
        for patch, middle, scale in zip(spaced, middles, scales, strict=True)
    ]
    return cv2.imencode(".jpg", np.hstack(row), [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
