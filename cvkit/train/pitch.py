"""Examples and loss for the pitch network."""

from collections.abc import Sequence

import cv2
import numpy as np
from torch import Tensor
from torch.nn import functional

from cvkit.arrays import Array, stretches
from cvkit.camera import (
    CENTRE_X,
    DISTORTION,
    PAN,
    POSITION,
    ROLL,
    SHEAR,
    X,
    aimed,
    ground,
    look,
    on_screen,
    project,
    rays,
    screen_grid,
    to_pixels,
)
from cvkit.pitch import MARKING_COUNT, Pitch
from cvkit.train.augment import add_caption, log_uniform, rebroadcast
from cvkit.train.landmarks import with_cameras
from cvkit.train.stills import Still, sampling_chances
from cvkit.vision.markings import INPUT, PLACE_UNIT_M

_PITCH = Pitch()
_CELLS = (INPUT[0] // 4, INPUT[1] // 4)


class Views:
    """Draws a still as another camera would have seen its grass, and that camera's targets.

    The public stills are wider than television and come from few stadiums, so most views zoom in,
    and half of them move the camera as well.
    """

    def __init__(self, stills: Sequence[Still]) -> None:
        self.pairs = with_cameras(stills)
        self.chances = sampling_chances([still for still, _ in self.pairs])

    def __call__(self, rng: np.random.Generator) -> tuple[Array, ...]:
        still, source = self.pairs[rng.choice(len(self.pairs), p=self.chances)]
        aspect = 9 / 16 if rng.random() < 0.85 else rng.uniform(0.5, 0.76)
        height, width = still.image.shape[:2]
        coarse = screen_grid(16, 9, aspect)
        for _ in range(12):
            camera = _another_camera(source, height / width, rng)
            if on_screen(_in_source(camera, source, coarse), height / width).mean() > 0.87:
                break
        else:
            camera = source
        screen = screen_grid(*_CELLS, aspect)
        there = _in_source(camera, source, screen)
        # Twice the size and then shrunk, as frames are, or thin lines would break into dots.
        pixels = np.nan_to_num(to_pixels(there, (width, height)), nan=-1e3).astype(np.float32)
        image = cv2.remap(still.image, cv2.resize(pixels, (2 * INPUT[0], 2 * INPUT[1])), None, cv2.INTER_LINEAR)
        image = cv2.resize(image, INPUT, interpolation=cv2.INTER_AREA)
        if rng.random() < 0.5:
            image, there, camera = image[:, ::-1].copy(), there[:, ::-1], _mirrored(camera)
        for _ in range(rng.poisson(0.7)):
            add_caption(image, rng, tallest_px=28)
        if rng.random() < 0.08:
            bar = rng.integers(4, 36)
            image[:bar] = image[-bar:] = 0
        kinds = _draw_markings(camera, aspect)
        kinds[~on_screen(there, height / width)] = 0
        places = ground(camera, screen_grid(INPUT[0] // 16, INPUT[1] // 16, aspect))
        on_pitch = (_PITCH.outside_m(places) < 2).astype(np.float32)
        places = np.nan_to_num(places / PLACE_UNIT_M).transpose(2, 0, 1).astype(np.float32)
        return rebroadcast(image, rng, strength=0.25), kinds, places, on_pitch


def _another_camera(source: Array, aspect: float, rng: np.random.Generator) -> Array:
    spots = ground(source, rng.uniform(-0.42, 0.42, (8, 2)) * (1, aspect))
    spots = spots[_PITCH.outside_m(spots) < 1]
    if not len(spots):
        return source
    position = source[POSITION]
    if rng.random() < 0.5:
        position = position * rng.uniform((1, 0.8, 0.65), (1, 1.3, 1.4)) + (rng.normal(0, 4), 0, 0)
    if rng.random() < 0.12 and position[1] < -_PITCH.corner[1]:  # level with the box
        position = np.array([np.sign(spots[0, 0]) * rng.uniform(20, 42), position[1], rng.uniform(14, 42)])
    camera = aimed(position, spots[0], log_uniform(rng, 24, 85))
    camera[ROLL], camera[DISTORTION:CENTRE_X] = rng.normal(0, 0.012), source[DISTORTION:CENTRE_X]
    return camera


def _in_source(camera: Array, source: Array, screen: Array) -> Array:
    """Return where the source shows what `camera` shows at `screen`: exact for the grass."""
    ray = rays(camera, screen)
    move = camera[POSITION] - source[POSITION]
    return look(source, ray - move * np.minimum(ray[..., 2:], 0) / camera[POSITION][2])


def _mirrored(camera: Array) -> Array:
    """Return the camera that sees the mirror image. One behind a goal stays behind the same goal."""
    mirrored = camera.copy()
    mirrored[[PAN, ROLL, CENTRE_X, SHEAR]] *= -1
    if camera[X] < -_PITCH.corner[0]:
        mirrored[PAN] += np.pi
        mirrored[X + 1] *= -1
    else:
        mirrored[X] *= -1
    return mirrored


def _draw_markings(camera: Array, aspect: float) -> Array:
    """Return each cell's marking, from 1."""
    metres, _, kinds = _PITCH.paint
    screen = project(camera, metres)
    seen = on_screen(screen, aspect, margin=0.05)
    cells = np.nan_to_num(((screen / (1, aspect) + 0.5) * _CELLS - 0.5) * 16)
    drawn = np.zeros(_CELLS[::-1], np.uint8)
    for kind in np.unique(kinds[seen]):
        pieces = [cells[piece].astype(np.int32) for piece in stretches(seen & (kinds == kind))]
        cv2.polylines(drawn, pieces, False, int(kind) + 1, 1, cv2.LINE_8, shift=4)
    return drawn.astype(np.int64)


def loss(markings: Tensor, places: Tensor, kinds: Tensor, true_places: Tensor, on_pitch: Tensor) -> dict[str, Tensor]:
    """Cross-entropy on the markings, and Laplace's likelihood on the places, so that they know their error."""
    weight = markings.new_tensor([0.3] + [1.0] * MARKING_COUNT)
    error = (places[:, :2] - true_places).abs().mean(1)
    log_sigma = places[:, 2].clamp(min=-4)
    likelihood = error / log_sigma.exp() + log_sigma
    return {
        "markings": 12 * functional.cross_entropy(markings, kinds, weight),
        "places": (0.4 * likelihood * on_pitch).sum() / (on_pitch.sum() + 1),
        "error": (error * on_pitch).sum() / (on_pitch.sum() + 1),
        "on pitch": 2 * functional.binary_cross_entropy_with_logits(places[:, 3], on_pitch),
    }
