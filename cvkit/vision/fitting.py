"""Fit cameras to what their pictures show, by robust least squares.

All evidence takes one form, `Pulls`: a point on the pitch should appear at a place on screen, as
measured along one direction. A landmark pulls both ways; a point on a line pulls only across it.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.spatial import KDTree

from cvkit.arrays import Array
from cvkit.camera import AIM, CENTRE_X, MOUNT, PARAMETERS, PX, ROLL, Z, aimed, look, on_screen, project, rays
from cvkit.pitch import STEP_M, Pitch

# Where cameras stand: on the halfway line, in the gantry above it, level with either box, or high
# behind the goal at -x. The spreads are loose, and decide only what the picture leaves open.
_PLACES = [(0, -62, 17), (0, -72, 36), (-33, -65, 26), (33, -65, 26), (-95, 0, 32)]
MOUNTS = np.array([(*place, 0.06, 0.1, 0, 0, 0, 0, 0, 0) for place in _PLACES])
_ROLL_SPREAD = 0.008
# In the order of a camera's numbers: aim, position, lens, the lie of the pitch, and framing.
_MOUNT_SPREAD = np.r_[(10, 15, 7), 0.12, (0.08, 0.3, 0.15), (0.08, 0.08, 0.05, 0.05)]
_NUDGE = np.r_[[1e-6] * 4, [1e-4] * 3, 1e-5, [1e-4] * 3, [1e-6] * 4]  # for derivatives
_LONGEST_STEP = np.r_[(0.2, 0.1, 0.05, 0.3), (12, 12, 5), 0.15, (0.3, 2, 1), [0.1] * 4]
_UNFRAMED = CENTRE_X  # how many numbers are free when the framing is not
_FLOW_SIGMA = 1.0 * PX
# Neighbouring points share their errors, so each counts for this much of an independent one.
_POINT_WORTH = 0.15


class Pulls(NamedTuple):
    metres: Array  # (n, 2)
    screen: Array  # (n, 2)
    direction: Array  # (n, 2), of unit length
    sigma: Array  # (n,), on screen

    def misses(self, camera: Array) -> Array:
        """Return how far each point is from its place, in sigmas."""
        offset = project(camera, self.metres) - self.screen
        return (offset[..., 0] * self.direction[:, 0] + offset[..., 1] * self.direction[:, 1]) / self.sigma


class Flow(NamedTuple):
    """Points of the scenery, followed from camera `first[i]` to the next one."""

    first: Array  # (links,)
    points: Array  # (links, 2, n, 2): on screen before, and after


Evidence = Callable[[int, Array], Pulls | None]  # of a camera's index and its current value


def joined(*parts: Pulls) -> Pulls:
    return Pulls(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def landmark_pulls(metres: Array, screen: Array, sigma: Array | float) -> Pulls:
    count = len(metres)
    sigmas = np.broadcast_to(sigma, count).repeat(2)
    return Pulls(metres.repeat(2, 0), screen.repeat(2, 0), np.tile(np.eye(2), (count, 1)), sigmas)


class Lines:
    """The markings as one camera sees them, ready to be paired with points on screen."""

    def __init__(self, camera: Array, pitch: Pitch, aspect: float, margin: float = 0.02) -> None:
        metres, tangents, kinds = pitch.paint
        screen = project(camera, metres)
        seen = on_screen(screen, aspect, margin)
        self.metres, self.screen, self.kinds = metres[seen], screen[seen], kinds[seen]
        along = np.nan_to_num(project(camera, self.metres + 0.01 * tangents[seen]) - self.screen) / 0.01
        self.lengths = np.hypot(*along.T) * STEP_M  # of line on screen that each point stands for
        self.normals = along[:, ::-1] * (STEP_M, -STEP_M) / (self.lengths[:, None] + 1e-12)

    def named_pulls(self, points: Array, sigma: float) -> Pulls:
        """Pair points (n, 3) of x, y and marking with the nearest place on that marking."""
        apart = 10  # further than anything on screen, so that markings never mix
        pulls, _ = self._pair(np.c_[self.screen, self.kinds * apart], points * (1, 1, apart), apart / 2, sigma)
        return pulls

    def paint_pulls(self, paint: Array, sigma: float) -> Pulls:
        """Pair the output of `find_paint` with the nearest marking that its scan would cross."""
        pulls, paired = self._pair(self.screen, paint[:, :2], 5 * sigma + 6 * PX, sigma)
        crossing = np.abs(pulls.direction[np.arange(paired.sum()), paint[paired, 2].astype(int)]) > 0.5
        return Pulls(*(column[crossing] for column in pulls))

    def _pair(self, places: Array, points: Array, reach: float, sigma: float) -> tuple[Pulls, Array]:
        distance, nearest = KDTree(places, balanced_tree=False).query(points, distance_upper_bound=reach)
        paired = np.isfinite(distance)
        nearest = nearest[paired]
        return Pulls(
            self.metres[nearest], points[paired, :2], self.normals[nearest], np.full(len(nearest), sigma)
        ), paired


def first_guess(metres: Array, screen: Array, mount: Array) -> Array:
    """Return a camera on `mount` that roughly shows `metres` at `screen`."""
    middle = metres.mean(0)
    across = np.linalg.lstsq(screen - screen.mean(0), metres - middle)[0][0]  # metres per picture width
    camera = aimed(mount[:3], middle, float(np.clip(np.hypot(*across), 8, 150)))
    ray = rays(camera, -screen.mean(0, keepdims=True))[0]
    camera[:2] = np.arctan2(ray[0], ray[1]), np.arctan2(-ray[2], np.hypot(*ray[:2]))
    camera[MOUNT] = mount
    return camera


def fit_camera(camera: Array, evidence: Pulls | Callable[[Array], Pulls], steps: int, mounted: bool = False) -> Array:
    """Refine one camera. A `mounted` one keeps its position and lens."""
    free = AIM.stop if mounted else _UNFRAMED
    camera = camera.copy()
    for _ in range(steps):
        hessian, gradient = _normal_equations(camera, evidence(camera) if callable(evidence) else evidence, free)
        if not mounted:
            usual, unusual = _mount_equations(camera, free)
            hessian[MOUNT, MOUNT] += usual
            gradient[MOUNT] += unusual
        camera[:free] -= _shortened(np.linalg.solve(hessian, gradient))
        camera[Z] = max(camera[Z], 1.0)
    return camera


def fit_together(cameras: Array, evidence: Evidence, flow: Flow | None = None, reframed: bool = False) -> Array:
    """Take one step for cameras (n, 15) that share a mount, each tied to the next by the `flow` between them."""
    count, free = len(cameras), PARAMETERS if reframed else _UNFRAMED
    shared = 4 * count + np.arange(free - 4)
    unknowns = np.c_[np.arange(4 * count).reshape(count, 4), np.tile(shared, (count, 1))]
    own = [_normal_equations(camera, evidence(index, camera), free) for index, camera in enumerate(cameras)]
    usual, unusual = _mount_equations(cameras[0], free)
    blocks = [
        (unknowns, np.array([hessian for hessian, _ in own]), np.array([gradient for _, gradient in own])),
        (shared[None], usual[None], unusual[None]),
    ]
    if flow is not None and len(flow.first):
        blocks.append((4 * flow.first[:, None] + np.arange(8), *_flow_equations(cameras, flow)))
    cameras = cameras.copy()
    cameras[:, :free] -= _shortened(_solve(blocks)[unknowns])
    cameras[:, Z] = cameras[:, Z].clip(min=1.0)
    return cameras


def carried(camera: Array, before: Array, after: Array) -> Array:
    """Return the camera, re-aimed so that what it showed at `before` is at `after`."""
    directions, camera = rays(camera, before), camera.copy()
    for _ in range(2):
        seen = np.nan_to_num(look(_nudged(camera, 4), directions) - after).reshape(5, -1)
        slopes = (seen[1:] - seen[0]) / _NUDGE[AIM, None]
        camera[AIM] -= _shortened(np.linalg.solve(slopes @ slopes.T + 1e-9 * np.eye(4), slopes @ seen[0]))
    return camera


def _mount_equations(camera: Array, free: int) -> tuple[Array, Array]:
    """Return the Hessian and the gradient that draw a camera to the nearest of the usual mounts."""
    sigmas = (camera[MOUNT] - MOUNTS) / _MOUNT_SPREAD
    nearest, spread = sigmas[np.linalg.norm(sigmas, axis=1).argmin(), : free - 4], _MOUNT_SPREAD[: free - 4]
    return np.diag(spread**-2.0), nearest / spread


def _nudged(camera: Array, free: int) -> Array:
    """Return (1 + free, ..., 15): the cameras, then each with one parameter nudged."""
    nudges = np.r_[np.zeros((1, PARAMETERS)), np.diag(_NUDGE)[:free]]
    return camera + nudges.reshape(-1, *[1] * (camera.ndim - 1), PARAMETERS)


def _shortened(step: Array) -> Array:
    return step / max(1.0, (np.abs(step) / _LONGEST_STEP[: step.shape[-1]]).max())


def _robust(misses: Array, nudges: Array, worth: float, power: float) -> tuple[Array, Array]:
    """Turn misses (1 + free, ..., n) under each nudge into a Hessian and a gradient.

    A `power` of 1 is Cauchy's loss, which lets go of what misses badly. A half never lets go.
    """
    misses = np.where(np.isfinite(misses).all(0), misses, 0)
    slopes = np.moveaxis(misses[1:] - misses[0], 0, -2) / nudges[:, None]
    weighted = slopes * (worth / (1 + misses[0] ** 2) ** power)[..., None, :]
    return weighted @ slopes.swapaxes(-1, -2), (weighted @ misses[0][..., None])[..., 0]


def _normal_equations(camera: Array, pulls: Pulls | None, free: int) -> tuple[Array, Array]:
    hessian, gradient = 1e-3 * np.eye(free), np.zeros(free)  # what nothing pulls stays where it is
    if pulls is not None:
        pulled, gradient = _robust(pulls.misses(_nudged(camera, free)), _NUDGE[:free], _POINT_WORTH, power=1)
        hessian += pulled
        hessian[ROLL, ROLL] += _ROLL_SPREAD**-2
        gradient[ROLL] += camera[ROLL] / _ROLL_SPREAD**2
    return hessian, gradient


def _flow_equations(cameras: Array, flow: Flow) -> tuple[Array, Array]:
    directions = rays(_nudged(cameras[flow.first], 4), flow.points[:, 0])
    after = _nudged(cameras[flow.first + 1], 4)
    seen = np.concatenate([look(after[0], directions), look(after[1:], directions[0])])
    misses = ((seen - flow.points[:, 1]) / _FLOW_SIGMA).reshape(9, len(flow.first), -1)
    return _robust(misses, np.tile(_NUDGE[AIM], 2), worth=1, power=0.5)


def _solve(blocks: Sequence[tuple[Array, Array, Array]]) -> Array:
    """Sum blocks of (the unknowns' indices, Hessians, gradients) into one sparse system, and solve it."""
    rows = np.concatenate([at.repeat(at.shape[1], 1).ravel() for at, _, _ in blocks])
    columns = np.concatenate([np.tile(at, at.shape[1]).ravel() for at, _, _ in blocks])
    hessian = sparse.csc_array((np.concatenate([block[1].ravel() for block in blocks]), (rows, columns)))
    gradient = sum(np.bincount(at.ravel(), part.ravel(), hessian.shape[0]) for at, _, part in blocks)
    # It is banded but for the mount, which comes last: in this order, and unpivoted, it stays so.
    return np.asarray(splu(hessian, permc_spec="NATURAL", diag_pivot_thresh=0).solve(gradient))
