"""Folders of labelled stills, split by match."""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from cvkit.arrays import Array
from cvkit.errors import CvkitError

# The matches of the public stills that the shipped weights never saw.
TEST_MATCHES = ("08fd33", "744b27")
_NEEDS = {"detector": ("objects",), "camera": ("metres", "camera")}


@dataclass
class Still:
    path: Path
    label: dict[str, Any]

    @property
    def match(self) -> str:
        return str(self.label["match"])

    @cached_property
    def image(self) -> Array:
        if (image := cv2.imread(str(self.path))) is None:
            raise CvkitError(f"{self.path} is in labels.json, but is not a readable image.")
        return image


def read_stills(folders: Sequence[Path], model: str) -> list[Still]:
    """Read each folder's labels.json, which must have the labels that `model` learns from."""
    stills, needs = [], _NEEDS[model]
    for folder in folders:
        file = folder / "labels.json"
        try:
            labels = json.loads(file.read_bytes())
        except (OSError, ValueError) as error:
            raise CvkitError(f"Cannot read {file}: {error}.") from error
        if not isinstance(labels, list) or not all(_is_label(label, needs) for label in labels):
            raise CvkitError(f"{file} must be a list of entries, each with image, match and {' or '.join(needs)}.")
        stills += [Still(folder / label["image"], label) for label in labels]
    return stills


def _is_label(label: object, needs: Collection[str]) -> bool:
    return isinstance(label, dict) and {"image", "match"} <= label.keys() and any(key in label for key in needs)


def sampling_chances(stills: Sequence[Still]) -> Array:
    """Give each match a share that grows with the root of its stills, times their optional `weight`."""
    if not stills:
        raise CvkitError("No usable still is left to train on.")
    counts = Counter(still.match for still in stills)
    chances = np.array([still.label.get("weight", 1) * counts[still.match] ** -0.5 for still in stills])
    return chances / chances.sum()
