"""What `cvkit train` does for each network."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
from torch import nn

from cvkit.analysis.offscreen.gaps import FEATURES
from cvkit.errors import CvkitError
from cvkit.nets.detector import DetectorNet
from cvkit.nets.imputer import ImputerNet
from cvkit.nets.numbers import NumberNet
from cvkit.nets.pitch import PitchNet
from cvkit.nets.pose import PoseNet
from cvkit.nets.refiner import RefinerNet
from cvkit.nets.runtime import SHIPPED_WEIGHTS
from cvkit.train import detector, imputer, numbers, pitch, pose, refiner
from cvkit.train.loop import Example, Loss, fit
from cvkit.train.masking import read_matches
from cvkit.train.stills import read_stills


@dataclass
class Recipe:
    net: Callable[[bool], nn.Module]  # of whether to start from ImageNet
    examples: Callable[[Sequence[Any]], Example]
    loss: Loss
    batch: int
    rate: float


RECIPES = {
    "detector": Recipe(DetectorNet, detector.Crops, detector.loss, batch=32, rate=2e-3),
    "refiner": Recipe(RefinerNet, refiner.RoughBoxes, refiner.loss, batch=128, rate=3e-3),
    "camera": Recipe(PitchNet, pitch.Views, pitch.loss, batch=8, rate=1.5e-3),
    "pose": Recipe(PoseNet, pose.Athletes, pose.loss, batch=48, rate=2.5e-3),
    "numbers": Recipe(NumberNet, numbers.Shirts, numbers.loss, batch=128, rate=3e-3),
    "imputer": Recipe(lambda _: ImputerNet(FEATURES), imputer.Hidden, imputer.loss, batch=4, rate=2e-3),
}


def train(
    model: str,
    data: Sequence[Path],
    output: Path,
    *,
    minutes: float,
    hold_out: Collection[str],
    start: str,
    seed: int,
    compiled: bool,
) -> Path:
    """Return the ONNX file. `start` is "shipped", "scratch", or a folder of weights."""
    recipe, stem = RECIPES[model], output / model
    found = read_matches(data) if model == "imputer" else read_stills(data, model)
    if not (kept := [each for each in found if each.match not in hold_out]):
        raise CvkitError(f"No usable {'table' if model == 'imputer' else 'still'} is left to train on.")
    checkpoint = (
        None
        if start == "scratch"
        else (SHIPPED_WEIGHTS if start == "shipped" else Path(start)) / f"{model}.safetensors"
    )
    if checkpoint and not checkpoint.is_file():
        raise CvkitError(f"--start: {checkpoint} does not exist.")
    if (earlier := stem.with_suffix(".safetensors")).exists() and Path(start).resolve() != output.resolve():
        raise CvkitError(f"{earlier} exists: carry on from it with --start {output}, or choose another folder.")
    cv2.setNumThreads(1)  # the pictures are small, and the cores are torch's
    fit(
        recipe.net(checkpoint is None), recipe.examples(kept), recipe.loss, stem,
        minutes=minutes, batch=recipe.batch, rate=recipe.rate, seed=seed, start_from=checkpoint, compiled=compiled,
    )  # fmt: skip
    return stem.with_suffix(".onnx")
