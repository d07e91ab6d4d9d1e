"""Place the ball in three dimensions. One camera gives only its direction, but gravity gives the distance.

Its path is cut into arcs at each kick and bounce. An arc that curves downward as a falling body does is
fitted as a flight, and any other is taken to be on the grass. One too short to tell by has no height.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from cvkit.arrays import Array
from cvkit.camera import POSITION, PX, ZOOM, ground, project, rays
from cvkit.pitch import BALL_RADIUS_M, GRAVITY, Pitch
from cvkit.vision.ball import BallPath

_NOISE = 1.2 * PX
_NEW_ARC = 22.0  # in squares of that noise
_LONGEST_ARC, _LONGEST_GAP_S = 45, 2.5  # detections; and unseen, as when it is above the picture
_FEWEST_IN_FLIGHT, _SHORTEST_FLIGHT_S, _LONGEST_FLIGHT_S = 5, 0.45, 4.5
_ROUGHLY_M = 0.15  # how near to one parabola a flight is
_LONGEST_UNSEEN_S, _ANCHOR_M = 0.7, 0.8
_SCALES = np.array([1, 3, 1, 1, 3, 1, 0.1, 1, 0.5, 0.5, 0.5])
_FALLS_AT = (0.55, 1.7)  # of gravity, as it seems from the camera
_DRAG = 0.12  # the share of its speed that it loses in a second, give or take as much again
_RUN_OFF_M, _TOP_SPEED = 4.0, 45.0


@dataclass
class _Sightings:
    """The ball's detections that have a camera."""

    time_s: Array
    cameras: Array
    centres: Array  # (n, 2), on screen
    on_grass: Array  # (n, 2): where it is if it is on the grass
    angles: Array  # (n, 2): its bearing and its elevation


def place_ball(ball: BallPath, time_s: Array, cameras: Array, pitch: Pitch) -> Array:
    """Return the ball's place (samples, 3) in each sample of a passage; NaN where it is unknown."""
    places, has_camera = np.full((len(time_s), 3), np.nan), ~np.isnan(cameras[ball.sample, 0])
    at, centres = ball.sample[has_camera], (ball.boxes[has_camera, :2] + ball.boxes[has_camera, 2:]) / 2
    on_grass, (x, y, z) = (
        ground(cameras[at], centres[:, None], BALL_RADIUS_M)[:, 0],
        rays(cameras[at], centres[:, None])[:, 0].T,
    )
    places[at, :2] = np.where(pitch.outside_m(on_grass)[:, None] > _RUN_OFF_M, np.nan, on_grass)
    if len(at) < _FEWEST_IN_FLIGHT:
        return places
    seen = _Sightings(
        time_s[at],
        cameras[at],
        centres,
        np.nan_to_num(on_grass.clip(-70, 70)),
        np.c_[np.arctan2(x, y), np.arctan2(z, np.hypot(x, y))],
    )
    arcs = list(_arcs(seen.time_s, seen.angles * np.exp(np.median(seen.cameras[:, ZOOM])) / _NOISE))[::-1]
    while arcs:
        # Perspective and air can bend one flight into what look like two or three.
        for count in range(min(3, len(arcs)), 0, -1):
            whole = slice(arcs[0].start, arcs[count - 1].stop)
            if _is_falling(seen, whole) and (state := _fit(seen, whole)) is not None:
                samples = slice(at[whole][0], at[whole][-1] + 1)
                path = _path(state, time_s[samples] - seen.time_s[whole].mean())
                places[samples] = np.c_[path[:, :2], np.maximum(path[:, 2], BALL_RADIUS_M)]
                break
        else:
            if _is_falling(seen, whole):
                places[at[whole]] = np.nan  # it is in the air, but nobody knows where
            elif np.ptp(seen.time_s[whole]) > _SHORTEST_FLIGHT_S:
                places[at[whole], 2] = BALL_RADIUS_M + 0 * places[at[whole], 0]
        del arcs[:count]
    places[pitch.outside_m(places[:, :2]) > 3 * _RUN_OFF_M] = np.nan
    return places


def _arcs(time_s: Array, points: Array) -> Iterator[slice]:
    """Cut the points into the fewest parabolas that fit them."""
    count = len(time_s)
    rows = np.arange(count)[:, None] - np.arange(_LONGEST_ARC)  # of the arcs that end at each point
    ago, moved = time_s[rows.clip(0)] - time_s[:, None], points[rows.clip(0)] - points[:, None]
    powers = ago[..., None] ** np.arange(3)
    normal = np.cumsum(powers[..., None] * powers[..., None, :], 1) + 1e-9 * np.eye(3)
    pulls = np.cumsum(powers[..., None] * moved[..., None, :], 1)
    misfit = np.cumsum((moved**2).sum(2), 1) - (pulls * np.linalg.solve(normal, pulls)).sum((2, 3))
    misfit /= 1 + 2 * ago**2  # air bends a long flight a little away from any parabola
    broken = np.cumsum(np.diff(ago, prepend=0) < -_LONGEST_GAP_S, 1) > 0
    misfit[(rows < 0) | broken] = np.inf
    total, starts = np.zeros(count + 1), np.zeros(count, int)
    for end in range(count):
        costs = misfit[end] + total[rows[end].clip(0)] + _NEW_ARC
        starts[end], total[end + 1] = end - costs.argmin(), costs.min()
    stop = count
    while stop:
        yield slice(starts[stop - 1], stop)
        stop = starts[stop - 1]


def _is_falling(seen: _Sightings, arc: slice) -> bool:
    time_s = seen.time_s[arc] - seen.time_s[arc.start]
    if len(time_s) < _FEWEST_IN_FLIGHT or not _SHORTEST_FLIGHT_S < time_s[-1] < _LONGEST_FLIGHT_S:
        return False
    range_m = np.linalg.norm(seen.on_grass[arc][[0, -1]] - seen.cameras[arc.start, POSITION][:2], axis=1).mean()
    curve, squares, *_ = np.polyfit(time_s, seen.angles[arc, 1] * range_m, 2, full=True)
    return bool(_FALLS_AT[0] < -2 * curve[0] / GRAVITY < _FALLS_AT[1] and squares.sum() / len(time_s) < _ROUGHLY_M**2)


def _path(state: Array, since_s: Array) -> Array:
    """The state is its place and velocity halfway, its drag, and how spin bends it sideways and down."""
    place, velocity, (drag, swerve, dip) = state[:9].reshape(3, 3)
    sideways = np.array([-velocity[1], velocity[0], 0]) / (np.hypot(*velocity[:2]) + 1)
    acceleration = -drag * velocity + swerve * sideways - (0, 0, GRAVITY + dip)
    return place + np.outer(since_s, velocity) + np.outer(since_s**2 / 2, acceleration)


def _fit(seen: _Sightings, arc: slice) -> Array | None:
    """Return the state of the flight that looks like this arc, if there is one.

    Gravity alone gives the distance only roughly. So the flight is also held to leave the grass where the
    ball was just before, and to land where it is just after. A robust loss lets go of an end that was a header.
    """
    ends, middle_s = np.array([arc.start, arc.stop - 1]), seen.time_s[arc].mean()
    beyond = (ends + (-1, 1)).clip(0, len(seen.time_s) - 1)
    since_s, ends_s, slack_s = (
        seen.time_s[arc] - middle_s,
        seen.time_s[ends] - middle_s,
        seen.time_s[beyond] - seen.time_s[ends],
    )
    is_held = (slack_s != 0) & (np.abs(slack_s) < _LONGEST_UNSEEN_S)
    slack_s, anchors = np.where(is_held, slack_s, (-0.5, 0.5)), seen.on_grass[beyond]

    def misses(state: Array) -> Array:
        """The last two of the state say when, in the slack at each end, it touches the grass."""
        places = _path(state, np.r_[since_s, ends_s + slack_s * (1 + state[9:]) / 2])
        on_screen = (
            np.nan_to_num(project(seen.cameras[arc], places[:-2, None])[:, 0] - seen.centres[arc], nan=1) / _NOISE
        )
        held = (places[-2:, :2] - anchors) * is_held[:, None] / _ANCHOR_M
        usual = (state[6:9] - (_DRAG, 0, 0)) / (_DRAG, 1.0, 0.6)
        return np.r_[
            on_screen.ravel() / 2, held.ravel(), (places[-2:, 2] - BALL_RADIUS_M) / 0.15, usual, state[9:] ** 3 / 2
        ]

    (start, end), length_s = np.where(is_held[:, None], anchors, seen.on_grass[ends]), np.ptp(ends_s)
    state = np.r_[(start + end) / 2, GRAVITY * length_s**2 / 8, (end - start) / length_s, 0, _DRAG, 0, 0, -0.5, -0.5]
    for loss in ("linear", "cauchy"):
        state = (fit := least_squares(misses, state, loss=loss, max_nfev=10, ftol=3e-3, x_scale=_SCALES)).x
    is_good = np.quantile(np.abs(fit.fun[: 2 * len(since_s)]), 0.85) < 1 and np.linalg.norm(state[3:6]) < _TOP_SPEED
    return state if is_good else None
