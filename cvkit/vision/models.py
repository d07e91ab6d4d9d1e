"""The networks that look at pixels."""

from pathlib import Path

from cvkit.vision.detection import Detector
from cvkit.vision.markings import PitchReader
from cvkit.vision.numbers import NumberReader
from cvkit.vision.pose import PoseEstimator
from cvkit.vision.refining import Refiner


class Models:
    def __init__(self, weights: Path | None = None, pose_model: Path | None = None) -> None:
        self.detector, self.refiner, self.reader = Detector(weights), Refiner(weights), PitchReader(weights)
        self.pose, self.numbers = PoseEstimator(weights, pose_model), NumberReader(weights)

    @property
    def versions(self) -> dict[str, str]:
        return {stage.model.name: stage.model.version for stage in vars(self).values()}
