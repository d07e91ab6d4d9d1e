"""Tell grass by its colour."""

import cv2

from cvkit.arrays import Array

_HSV = ((25, 45, 30), (85, 255, 255))  # from parched yellow to the blue-green of shadow


def grass_mask(image: Array) -> Array:
    return cv2.inRange(cv2.cvtColor(image, cv2.COLOR_BGR2HSV), *_HSV) > 0
