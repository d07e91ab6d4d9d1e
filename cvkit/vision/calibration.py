"""Find the camera from one picture alone, and judge whether a camera fits a picture."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from cvkit.arrays import Array
from cvkit.camera import PX, Z, project, stature
from cvkit.pitch import MARKING_COUNT, PERSON_M, Pitch
from cvkit.vision.fitting import MOUNTS, Lines, Pulls, first_guess, fit_camera, joined, landmark_pulls
from cvkit.vision.markings import Sighting
from cvkit.vision.paint import SCAN_EVERY_PX

CONVINCING = 1.6  # a `Support.score` that needs no second opinion
_FEWEST_PLACES, _FEWEST_NAMED = 10, 20
_LOWEST_M = 3.5  # from lower down, a pixel is metres of grass
_NAMED_SIGMA = 7 * PX  # the network's cells are 10 px apart
_ON_PAINT, _ON_NAMED = 2.5 * PX, 10 * PX
_SHORTEST_MARKING = 40 * PX
_CURVES = [1, 5, 13]  # the circle and the arcs, each of which fixes a camera as well as two lines do


class Support(NamedTuple):
    painted: float  # the share of the camera's markings that lie on paint
    named: float  # the share of the network's markings that lie on the camera's
    lines: int  # how many different markings agree

    @property
    def score(self) -> float:
        return self.painted + self.named + 0.03 * min(self.lines, 6)

    @property
    def confirms(self) -> bool:
        return self.lines >= 3 and self.painted >= 0.5 and self.named >= 0.5

    @property
    def contradicts(self) -> bool:
        return self.painted < 0.35 and self.named < 0.5


def line_pulls(sighting: Sighting, pitch: Pitch, sigma: float, camera: Array) -> Pulls:
    """Named markings bring the camera close, and the paint takes over once `sigma` is small."""
    if sigma > _NAMED_SIGMA:
        return Lines(camera, pitch, sighting.aspect, margin=0.3).named_pulls(sighting.named, sigma)
    lines = Lines(camera, pitch, sighting.aspect)
    return joined(lines.named_pulls(sighting.named, _NAMED_SIGMA), lines.paint_pulls(sighting.paint, sigma))


def settle(
    camera: Array, sighting: Sighting, pitch: Pitch, anchor: Pulls, sigmas_px: tuple[float, ...], mounted: bool
) -> Array:
    """Draw the camera onto the lines, ever more tightly. `anchor` decides what they leave open."""

    def evidence(sigma: float, camera: Array) -> Pulls:
        return joined(anchor, line_pulls(sighting, pitch, sigma, camera))

    for sigma_px in sigmas_px:
        camera = fit_camera(camera, partial(evidence, sigma_px * PX), 1, mounted)
    return camera


def find_camera(sighting: Sighting, pitch: Pitch, mount: Array | None = None) -> tuple[Array, Support] | None:
    """Return the camera that a picture confirms, if any. Without a `mount`, try the usual ones."""
    if len(sighting.places) < _FEWEST_PLACES or len(sighting.named) < _FEWEST_NAMED:
        return None
    found = []
    for start in MOUNTS if mount is None else [mount]:
        camera = _fit_from(start, sighting, pitch, mounted=mount is not None)
        if (verdict := support(camera, sighting, pitch)).confirms and camera[Z] > _LOWEST_M:
            found.append((camera, verdict))
            if verdict.score > CONVINCING:
                break
    return max(found, key=lambda pair: pair[1].score, default=None)


def _fit_from(mount: Array, sighting: Sighting, pitch: Pitch, mounted: bool) -> Array:
    screen, metres, error_m = sighting.places[:, :2], sighting.places[:, 2:4], sighting.places[:, 4]
    camera = first_guess(metres, screen, mount)
    sigma = 2 * error_m * np.nan_to_num(stature(camera, metres), nan=1) / PERSON_M
    places = landmark_pulls(metres, screen, np.abs(sigma) + 10 * PX)
    camera = fit_camera(camera, places, 3, mounted=True)
    places = places._replace(sigma=3 * places.sigma)
    camera = settle(camera, sighting, pitch, places, (50, 25), mounted=True)
    return settle(camera, sighting, pitch, places, (25, 12, 12, 5, 5, 3, 2, 1.5), mounted)


def support(camera: Array, sighting: Sighting, pitch: Pitch) -> Support:
    lines = Lines(camera, pitch, sighting.aspect, margin=0)
    paint, named = lines.paint_pulls(sighting.paint, _ON_PAINT), lines.named_pulls(sighting.named, _ON_NAMED)
    hits = paint.screen[np.abs(paint.misses(camera)) < 1]
    distance, _ = KDTree(hits).query(lines.screen, distance_upper_bound=1.5 * SCAN_EVERY_PX * PX)
    painted = np.bincount(lines.kinds, lines.lengths * np.isfinite(distance), MARKING_COUNT)
    shown = np.bincount(lines.kinds, lines.lengths, MARKING_COUNT)
    agreeing = (painted > _SHORTEST_MARKING) & (painted > 0.4 * shown)
    near = np.linalg.norm(project(camera, named.metres) - named.screen, axis=1) < _ON_NAMED
    # A few points for the camera, so that an empty view is neither for it nor against it.
    return Support(
        painted=float((painted.sum() + 0.45 * _SHORTEST_MARKING) / (shown.sum() + _SHORTEST_MARKING)),
        named=float((near.sum() + 5) / (len(sighting.named) + 10)),
        lines=int(agreeing.sum() + agreeing[_CURVES].sum()),
    )
