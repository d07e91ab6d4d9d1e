"""Examples and loss for the refiner."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from cvkit.arrays import Array
from cvkit.train.augment import change_kit, rebroadcast
from cvkit.train.stills import Still, sampling_chances, tight_box
from cvkit.vision.detection import ROLES
from cvkit.vision.refining import CROP, as_output, crop, framing

_HALF = np.array(CROP) / 2


class RoughBoxes:
    """Draws the crop around a box that is as far out as the detector's are, and the true box in it."""

    def __init__(self, stills: Sequence[Still]) -> None:
        self.people = [(still, thing) for still in stills for thing in still.label["objects"] if thing["role"] in ROLES]
        chances = dict(zip(map(id, stills), sampling_chances(stills), strict=True))
        # An outline is worth more than a box: it is real, and exact as well.
        self.chances = np.cumsum(
            [chances[id(still)] * (2 if "outline" in thing else 1) for still, thing in self.people]
        )

    def __call__(self, rng: np.random.Generator) -> tuple[Array, ...]:
        still, thing = self.people[np.searchsorted(self.chances, rng.uniform(0, self.chances[-1]))]
        box, is_tight = tight_box(still, thing)
        height = box[3] - box[1]
        rough = box + height * (
            rng.normal(0, rng.uniform(0.015, 0.055), 4) + rng.uniform(-0.01, 0.05) * np.array([-1, -1, 1, 1])
        )
        rough[2:] = np.maximum(rough[2:], rough[:2] + 0.1 * height + 1)
        (middle,), (scale,) = framing(rough[None])
        image, sides = crop(still.image, middle, scale), (box - np.tile(middle, 2)) * scale
        if rng.random() < 0.3:
            change_kit(image, sides + np.tile(_HALF, 2), rng)
        if rng.random() < 0.5:
            image, sides = image[:, ::-1].copy(), sides[[2, 1, 0, 3]] * (-1, 1, -1, 1)
        return rebroadcast(image, rng, strength=0.6), as_output(sides), np.array([is_tight], np.float32)


def loss(found: Tensor, sides: Tensor, is_tight: Tensor) -> dict[str, Tensor]:
    """Boxes that were drawn loosely teach all but their mean looseness."""
    miss, loose = found - sides, 1 - is_tight
    looseness = (miss * loose).sum(0) / (loose.sum() + 1e-3)
    return {
        "tight": (miss.abs() * is_tight).sum() / (4 * is_tight.sum() + 1),
        "loose": 0.5 * ((miss - looseness).abs() * loose).sum() / (4 * loose.sum() + 1),
    }
