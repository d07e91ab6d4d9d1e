import numpy as np
import pytest

from cvkit.vision.tracking import Track

GRASS = np.array([60, 135, 95])


@pytest.fixture
def runner():
    """Return a maker of tracks: someone who runs from `start` at `velocity`, seen at some samples."""
    rng = np.random.default_rng(0)

    def make(samples, start, velocity=(0, 0), kit=(40, 40, 200), light=1.0, clear=True):
        samples = np.array(samples)
        count, time_s = len(samples), samples * 0.08
        metres = start + time_s[:, None] * velocity + rng.normal(0, 0.05, (count, 2))
        boxes = np.tile(metres * (0.02, -0.006), 2) + (-0.007, -0.036, 0.007, 0)
        kits = (np.array([kit, kit, kit, GRASS]) * light + rng.normal(0, 4, (count, 4, 3))).astype(np.float32)
        looks = np.tile([0.85, 0.05, 0.1], (count, 1))
        return Track(
            samples, time_s, boxes, boxes, metres, np.full(count, 0.8), np.full(count, clear), looks, kits, 0 * samples
        )

    return make
