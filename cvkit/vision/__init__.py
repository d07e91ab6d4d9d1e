"""Pixels -> observations: shots, people, the camera, tracks and the ball."""

from cvkit.vision.detection import Detections, Detector

__all__ = ["Detections", "Detector"]
