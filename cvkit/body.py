"""COCO's 17 keypoints. A *pose* is an array (..., 17, 3) of x, y and confidence."""

import numpy as np

_PAIRS = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
KEYPOINTS = ("nose", *(f"{side}_{part}" for part in _PAIRS for side in ("left", "right")))
EYES, EARS, SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES = (slice(left, left + 2) for left in range(1, 17, 2))
FACE, LIMBS = slice(0, 5), slice(5, 17)
MIRRORED = np.r_[0, np.arange(1, 17).reshape(-1, 2)[:, ::-1].ravel()]  # each keypoint's twin
