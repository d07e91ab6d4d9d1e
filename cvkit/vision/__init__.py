"""Pixels -> observations: shots, people, the camera, tracks and the ball."""

from cvkit.vision.calibration import find_camera
from cvkit.vision.detection import Detections, Detector
from cvkit.vision.markings import PitchReader
from cvkit.vision.refining import Refiner

__all__ = ["Detections", "Detector", "PitchReader", "Refiner", "find_camera"]
