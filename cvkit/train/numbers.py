"""Examples and loss for the number reader: mostly real people, with rendered digits on their shirts."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import ImageFont
from torch import Tensor

from cvkit.arrays import Array
from cvkit.body import HIPS, SHOULDERS
from cvkit.train.augment import degrade, log_uniform, regrade
from cvkit.train.people import Person, draw, people_in
from cvkit.train.stills import Still
from cvkit.vision.numbers import CROP, framing
from cvkit.vision.refining import crop

_CANVAS_PX = 64
_PERSON_PX = 140  # his height on that canvas
# How often each digit is drawn. The loss takes this out again, so that the network gives likelihoods.
_PRIOR = np.array([[0.2, 0.2, 0.2, 0.1, *[0.05] * 6], [0.1] * 10], np.float32)
_LETTERS = "ABCDEFGHIKLMNOPRSTUVZaeimrst"


class Shirts:
    """Draws a crop of a shirt, and the chance of each of its two digits. Fonts come from the data's folders."""

    def __init__(self, stills: Sequence[Still]) -> None:
        self.people, self.chances = people_in(stills)
        folders = sorted({still.path.parent for still in stills})
        self.fonts = [None, *(font for folder in folders for font in sorted(folder.glob("*.[ot]tf")))]

    def __call__(self, rng: np.random.Generator) -> tuple[Array, ...]:
        person = draw(self.people, self.chances, rng)
        while "number" not in person.still.label and np.isnan(person.joints[np.r_[SHOULDERS, HIPS]]).any():
            person = draw(self.people, self.chances, rng)
        box = person.box + (person.box[3] - person.box[1]) * rng.normal(0, 0.025, 4)
        (middle,), (scale,) = framing(box[None])
        if "number" in person.still.label:
            image, number = crop(person.still.image, middle, scale, CROP), person.still.label["number"]
            image = degrade(image, rng, 0.4)
        else:
            image, number = self._painted(person, middle, scale * _CANVAS_PX / CROP[0], rng)
        digits = _PRIOR if number is None else np.eye(10, dtype=np.float32)[[number // 10, number % 10]]
        return regrade(image[..., rng.permutation(3)], rng), digits

    def _painted(
        self, person: Person, middle: Array, scale: float, rng: np.random.Generator
    ) -> tuple[Array, int | None]:
        image = crop(person.still.image, middle, scale, (_CANVAS_PX, _CANVAS_PX))
        shoulders, hips = ((person.joints[pair] - middle) * scale + _CANVAS_PX / 2 for pair in (SHOULDERS, HIPS))
        number: int | None = max(1, 10 * int(rng.choice(10, p=_PRIOR[0])) + int(rng.integers(10)))
        faces_us = shoulders[0, 0] - shoulders[1, 0] > 8
        if faces_us and rng.random() < 0.3:
            number = None
        else:
            font, stroke = self.fonts[rng.integers(len(self.fonts))], int(rng.integers(3))
            word = _glyphs("".join(rng.choice(list(_LETTERS), 2)) * 3, font, 0)
            number = None if rng.random() < 0.05 else number
            _print(image, shoulders, hips, _glyphs(str(number), font, stroke) if number else None, word, rng)
        side_px = round(_CANVAS_PX * log_uniform(rng, 42, 140) / _PERSON_PX)
        image = degrade(cv2.resize(image, (side_px, side_px), interpolation=cv2.INTER_AREA), rng, 0.25)
        return cv2.resize(image, CROP), number


@cache
def _glyphs(text: str, font: Path | None, stroke: int) -> Array:
    mask = (ImageFont.truetype(font, 40) if font else ImageFont.load_default(40)).getmask(
        text, "L", stroke_width=stroke / 2
    )
    ink = np.array(mask, np.uint8).reshape(mask.size[::-1])
    x, y, width, height = cv2.boundingRect(ink)
    return cv2.resize(
        ink[y : y + height, x : x + width], (round(24 * width / height), 24), interpolation=cv2.INTER_AREA
    )


def _print(
    image: Array, shoulders: Array, hips: Array, digits: Array | None, word: Array, rng: np.random.Generator
) -> None:
    """Cover the shirt's own print, and put a name and the digits in its place."""
    neck, waist = shoulders.mean(0), hips.mean(0)
    down = (waist - neck + (0, 8)) / np.linalg.norm(waist - neck + (0, 8))
    across, centre = down[::-1] * (1, -1), 0.55 * neck + 0.45 * waist
    half_width = np.clip(abs(np.subtract(*shoulders) @ across) / 2 + 4, 8, 18)
    shirt: Array = np.zeros(image.shape[:2], np.uint8)
    outline = [
        neck - half_width * across,
        neck + half_width * across,
        *(waist - 2 * down + np.outer((0.85, -0.85), across) * half_width),
    ]
    cv2.fillConvexPoly(shirt, np.array(outline, np.int32), 255)
    cloth = cv2.medianBlur(image[::4, ::4].copy(), 5)
    cloth = cv2.addWeighted(
        cv2.resize(cloth, image.shape[1::-1]), 0.3, np.full_like(image, cv2.mean(image, shirt)[:3]), 0.7, 0
    )
    if rng.random() < 0.2:  # stripes or hoops
        bands = np.indices(shirt.shape)[rng.integers(2)] // rng.integers(4, 9) % 2 > 0
        cloth[bands] = cloth[bands] * 0.4 + rng.uniform(0, 150, 3)
    _lay(image, cloth, cv2.blur(shirt, (3, 3)))

    turned = np.clip(half_width / 16, 0.55, 1) * rng.uniform(0.8, 1.1)
    centre = centre + across * rng.normal(0, 1 + 9 * (1.1 - turned)) + down * rng.normal(0, 2)
    height = _PERSON_PX * rng.uniform(0.115, 0.18)
    ink: Array = np.zeros_like(shirt)
    for glyphs, tall, above in (
        (digits, height, 0),
        (word, rng.uniform(3, 6), height * rng.choice([0.68, 0.68, -0.7, 9])),
    ):
        if digits is None:
            tall, above = 1.8 * tall, 0
        if glyphs is not None:
            linear = (
                np.c_[
                    (across + down * rng.normal(0, 0.15)) * turned * rng.uniform(0.75, 1.1),
                    down + across * rng.normal(0, 0.08),
                ]
                * tall
                / len(glyphs)
            )
            shift = centre - above * down - linear @ glyphs.shape[::-1] / 2
            ink = cv2.max(ink, cv2.warpAffine(glyphs, np.c_[linear, shift], ink.shape))
    light = np.mean(cv2.mean(cloth, shirt)[:3])
    colour = rng.uniform(0, 70, 3) if light > rng.uniform(110, 170) else rng.uniform(195, 255, 3)
    colour[rng.integers(3)] = rng.uniform(0, 255) if rng.random() < 0.35 else colour.mean()
    folds = cv2.resize(rng.uniform(0.55, 1.2, (9, 9)).astype(np.float32), ink.shape).clip(0, 1)
    _lay(image, np.full_like(image, colour), np.minimum(ink, cv2.dilate(shirt, np.ones((3, 3)))) * folds)


def _lay(image: Array, paint: Array, cover: Array) -> None:
    opacity = cover.astype(np.float32) / 255
    image[:] = cv2.blendLinear(paint, image, opacity, 1 - opacity)


def loss(likelihoods: Tensor, digits: Tensor) -> dict[str, Tensor]:
    chances = (likelihoods + torch.from_numpy(_PRIOR).to(digits.device).log()).log_softmax(2)
    return {"digits": -(digits * chances).sum(2).mean()}
