"""What `cvkit train` does for each network."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
from torch import nn

from cvkit.errors import CvkitError
from cvkit.nets.detector import DetectorNet
from cvkit.nets.pitch import PitchNet
from cvkit.nets.refiner import RefinerNet
from cvkit.nets.runtime import SHIPPED_WEIGHTS
from cvkit.train import detector, pitch, refiner
from cvkit.train.loop import Example, Loss, fit
from cvkit.train.stills import Still, read_stills


@dataclass
class Recipe:
    net: Callable[[bool], nn.Module]  # of whether to start from ImageNet
    examples: Callable[[Sequence[Still]], Example]
    loss: Loss
    batch: int
    rate: float


RECIPES = {
    "detector": Recipe(DetectorNet, detector.Crops, detector.loss, batch=32, rate=2e-3),
    "refiner": Recipe(RefinerNet, refiner.RoughBoxes, refiner.loss, batch=128, rate=3e-3),
    "camera": Recipe(PitchNet, pitch.Views, pitch.loss, batch=8, rate=1.5e-3),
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
    stills = [still for still in read_stills(data, model) if still.match not in hold_out]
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
        recipe.net(checkpoint is None), recipe.examples(stills), recipe.loss, stem,
        minutes=minutes, batch=recipe.batch, rate=recipe.rate, seed=seed, start_from=checkpoint, compiled=compiled,
    )  # fmt: skip
    return stem.with_suffix(".onnx")
