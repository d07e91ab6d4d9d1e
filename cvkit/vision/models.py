"""The three networks that a run needs."""

from pathlib import Path

from cvkit.vision.detection import Detector
from cvkit.vision.markings import PitchReader
from cvkit.vision.refining import Refiner


class Models:
    def __init__(self, weights: Path | None = None) -> None:
        self.detector, self.refiner, self.reader = Detector(weights), Refiner(weights), PitchReader(weights)

    @property
    def versions(self) -> dict[str, str]:
        return {stage.model.path.stem: stage.model.version for stage in (self.detector, self.refiner, self.reader)}
