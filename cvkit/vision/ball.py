"""Choose the ball's one path through a passage, from every candidate in every sample."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from cvkit.arrays import Array
from cvkit.camera import PX, ground, project
from cvkit.pitch import PERSON_M, Pitch
from cvkit.vision.detection import CONFIDENT, feet
from cvkit.vision.motion import steadied
from cvkit.vision.watching import Sample

# A path earns the log of each candidate's confidence over this one, and pays for what follows.
_BREAK_EVEN = 0.17
_NEW_PATH = 4.0  # to start somewhere new: several faint candidates in a row are needed to pay it
_LONGEST_GAP_S = 1.0
_USUAL_SPEED, _TOP_SPEED = 14.0, 40.0  # m/s
_ON_BODY, _OFF_PITCH = 0.7, 0.5
_AMONG_FEET, _CLEAR = 0.2, 0.45  # the most that it earns, and the confidence past which it earns more
_LEAST_ALONE = 0.1  # confidence, for a single picture
_USUAL_REACH_M = 10  # in a single picture, a candidate this far from everyone is half as likely
_AT_REST = 0.1  # about what a step costs
_UNMISTAKABLE = 0.6  # confidence


@dataclass
class BallPath:
    sample: Array  # (n,): index in the passage
    boxes: Array  # (n, 4), on screen
    confidence: Array
    follows: Array  # (n,) bool: it carries on from the row before, so the gap between them may be filled


def find_ball(samples: Sequence[Sample], cameras: Array, steady: Array, pitch: Pitch) -> BallPath:
    at = np.repeat(np.arange(len(samples)), [len(sample.balls) for sample in samples])
    found, times = np.concatenate([sample.balls for sample in samples]), np.array([each.time_s for each in samples])[at]
    boxes, confidence, centres = found[:, :4], found[:, 4], (found[:, :2] + found[:, 2:4]) / 2
    metre = _metre(samples, steady)
    places = steadied(np.tile(centres, 2), steady[at])[:, :2] / metre  # about metres, across the line of sight

    down = np.concatenate([_down_a_body(sample) for sample in samples])
    off_pitch = ~np.isnan(cameras[at, 0]) & ~(pitch.outside_m(ground(cameras[at], centres[:, None])[:, 0]) < 0.7)
    from_spot = np.linalg.norm(project(cameras[at], pitch.spots) - centres[:, None], axis=2).min(1)
    on_spot = from_spot * steady[at, 0] < 0.35 * metre
    gain = np.log(confidence / _BREAK_EVEN) - _ON_BODY * (down < 0.7) - _OFF_PITCH * off_pitch
    if len(samples) == 1:
        likely = np.flatnonzero((confidence > _LEAST_ALONE) & ~on_spot)
        merit = gain - _OFF_PITCH * off_pitch - np.log1p(_from_feet(samples[0]) / metre / _USUAL_REACH_M)
        best = likely[np.argsort(-merit[likely])[:1]]
        return BallPath(at[best], boxes[best], confidence[best], np.zeros(len(best), bool))

    # Boots, spots, corners of lines and litter are there in every sample, and would add up to a path.
    # So what is among the feet or lies still counts mostly through the kicks that it links.
    still, on_glass = _stays(places / 0.3, times), _stays(centres / (1.2 * PX), times)
    among_feet = _AMONG_FEET + 3 * np.maximum(confidence - _CLEAR, 0)
    at_rest = _AT_REST + ~on_spot * np.maximum(confidence - _UNMISTAKABLE, 0)
    np.minimum(gain, among_feet, out=gain, where=np.isfinite(down))
    np.minimum(gain, at_rest, out=gain, where=still | on_glass)
    gain[(off_pitch & still) | (on_glass & ~still)] = -np.inf  # spare balls, and the dots in logos
    chosen, follows = _best_path(times, places, gain)
    return BallPath(at[chosen], boxes[chosen], confidence[chosen], follows)


def _metre(samples: Sequence[Sample], steady: Array) -> float:
    """Return a metre's usual length on the steadied screen, by the people's height."""
    scaled = [
        (each.people[:, 3] - each.people[:, 1]) * scale for each, scale in zip(samples, steady[:, 0], strict=True)
    ]
    return float(np.median(np.concatenate([[50 * PX], *scaled]))) / PERSON_M


def _down_a_body(sample: Sample) -> Array:
    """Return how far down a person's box each candidate is, from 0 to 1; infinite if it is in none."""
    x, y = (sample.balls[:, :2] + sample.balls[:, 2:4]).T[..., None] / 2
    x1, y1, x2, y2, _ = sample.people.T
    reach = 0.04 * (y2 - y1)
    inside = (x > x1 - reach) & (x < x2 + reach) & (y > y1 - reach) & (y < y2 + reach)
    return np.where(inside, (y - y1) / (y2 - y1), np.inf).min(1, initial=np.inf)


def _from_feet(sample: Sample) -> Array:
    """Return each candidate's distance on screen from the nearest person's feet."""
    standing = feet(sample.people[sample.people[:, 4] >= CONFIDENT])
    return cdist((sample.balls[:, :2] + sample.balls[:, 2:4]) / 2, standing).min(1, initial=1)


def _stays(places: Array, times: Array) -> Array:
    """Mark the candidates that are seen again and again within one unit of the same place."""
    points = np.c_[places, times / 0.6]
    return KDTree(points).query_ball_point(points, 1, p=np.inf, return_length=True) >= 6


def _best_path(times: Array, places: Array, gain: Array) -> tuple[Array, Array]:
    """Viterbi over the candidates. Return the chosen ones, and which of them follow on from the last."""
    count = len(times)
    total, came_from, follows = np.zeros(count), np.full(count, -1), np.zeros(count, bool)
    best, best_total = -1, 0.0
    starts = np.flatnonzero(np.diff(times, prepend=-np.inf))
    for start, stop in zip(starts, [*starts[1:], count], strict=False):
        now = slice(start, stop)
        total[now], came_from[now] = best_total - _NEW_PATH, best
        if (first := int(np.searchsorted(times, times[start] - _LONGEST_GAP_S))) < start:
            gap_s = times[start] - times[first:start]
            distance = np.linalg.norm(places[now, None] - places[first:start], axis=2)
            speed = np.maximum(distance - 0.15, 0) / gap_s
            linked = total[first:start] - np.where(
                speed < _TOP_SPEED, speed / _USUAL_SPEED * (0.6 + 4 * gap_s) + gap_s, np.inf
            )
            follows[now] = linked.max(1) > total[now]
            came_from[now] = np.where(follows[now], first + linked.argmax(1), best)
            total[now] = np.maximum(total[now], linked.max(1))
        total[now] += gain[now]
        if total[now].max() > best_total:
            best, best_total = int(start + total[now].argmax()), total[now].max()
    path = []
    while best >= 0:
        path.append(best)
        best = int(came_from[best])
    chosen = np.array(path[::-1], int)
    return chosen, follows[chosen]
