"""Pressure on the ball, as the sizes of three zones of opponents that spectral clustering finds."""

import numpy as np

from cvkit.arrays import Array
from cvkit.insight.scenes import DEFENCE, Scenes

ZONES = ("intervention", "mutual_help", "cooperation")  # from the nearest to the ball
_ROUNDS = 10  # of k-means, which is plenty for eleven points


def pressure_zones(scenes: Scenes) -> Array:
    """Return each defender's zone (n, 11), or -1 for an empty slot. A scene needs a ball and three defenders."""
    is_there, to_ball_m = scenes.is_present[:, DEFENCE], scenes.to_ball_m[:, DEFENCE]
    points = np.ma.masked_invalid(
        np.concatenate([scenes.xy, scenes.velocity + 0 * scenes.xy], -1)[:, DEFENCE].astype(float)
    )
    # Each axis is scaled by its own spread, so that no unit can change the result.
    points = ((points - points.mean(1, keepdims=True)) / points.std(1, keepdims=True)).filled(0)
    affinity = np.exp(-_squares(points, points) / points.shape[-1]) * is_there[:, None] * is_there[..., None]
    degree = np.sqrt(affinity.sum(2) + 1e-12)
    embedded = np.linalg.eigh(affinity / degree[:, None] / degree[..., None])[1][..., -len(ZONES) :]
    embedded /= np.linalg.norm(embedded, axis=2, keepdims=True) + 1e-12
    members = _k_means(embedded, is_there, to_ball_m.argmin(1))
    mean_m = (members * np.where(is_there, to_ball_m, 0)[..., None]).sum(1) / np.maximum(members.sum(1), 1)
    zone_of = np.where(members.any(1), mean_m, np.inf).argsort(1).argsort(1)
    return np.where(is_there, np.take_along_axis(zone_of, members.argmax(2), 1), -1)


def pressure_counts(scenes: Scenes) -> Array:
    """Return how many opponents each zone has (n, 3); NaN where too few are seen, or the ball is not."""
    counts, is_usable = np.full((len(scenes), len(ZONES)), np.nan), scenes.is_usable
    counts[is_usable] = (pressure_zones(scenes[is_usable])[..., None] == np.arange(len(ZONES))).sum(1)
    return counts


def _squares(points: Array, centres: Array) -> Array:
    return np.square(points[:, :, None] - centres[:, None]).sum(-1)


def _k_means(points: Array, is_there: Array, first: Array) -> Array:
    """Return the memberships (n, 11, 3). It starts from `first` and the points farthest apart, and not by chance."""
    rows = np.arange(len(points))
    centres = points[rows, first, None]
    while centres.shape[1] < len(ZONES):
        farthest = np.where(is_there, _squares(points, centres).min(2), -1).argmax(1)
        centres = np.concatenate([centres, points[rows, farthest, None]], 1)
    for _ in range(_ROUNDS):
        members = (_squares(points, centres).argmin(2)[..., None] == np.arange(len(ZONES))) & is_there[..., None]
        centres = members.swapaxes(1, 2) @ points / np.maximum(members.sum(1), 1)[..., None]
    return members
