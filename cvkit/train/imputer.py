"""Examples and loss for the imputer."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from torch import Tensor

from cvkit.arrays import Array
from cvkit.errors import CvkitError
from cvkit.train.masking import HALF_VIEW_M, FullMatch, hidden_moments, in_view

_VIEWS = 8  # of each period
_MOMENTS_PER_S = 1.0  # of each hidden player
_BATCH = 512
# Most training paths are smoother than real ones. On real tracking, this share comes to two in three.
_WITHIN_SIGMA = 0.79


class Hidden:
    """Draws a batch of moments: their features, and the true offset from a straight line with its unit."""

    def __init__(self, matches: Sequence[FullMatch]) -> None:
        rng = np.random.default_rng(0)
        views = [_view(full, number, rng) for full in matches for number in range(_VIEWS)]
        self.columns = [np.concatenate(column).astype(np.float32) for column in zip(*views, strict=True)]
        if not len(self.columns[0]):
            raise CvkitError("In these tables, nobody who is ever in view leaves it.")

    def __call__(self, rng: np.random.Generator) -> tuple[Array, ...]:
        rows = rng.integers(len(self.columns[0]), size=_BATCH)
        return tuple(column[rows] for column in self.columns)


def _view(full: FullMatch, number: int, rng: np.random.Generator) -> tuple[Array, ...]:
    """Film it from either side, more or less zoomed, and every other time with close-ups and a ball that gets lost."""
    rows = full.tracking
    full = replace(full, tracking=rows.assign(y=rows.y * (-1) ** number))
    is_full = rows.groupby("frame").size().median() > 20
    is_shown = in_view(full, HALF_VIEW_M * rng.uniform(0.7, 1.2) * (1 if is_full else 0.7), rng.uniform(0.6, 1.5))
    if number // 2 % 2:
        seconds = (rows.time_s - rows.time_s.min()).to_numpy()
        is_away, is_lost = (
            rng.random(int(seconds.max()) + 1)[(seconds / span_s).astype(int)] < chance
            for span_s, chance in ((4, 0.12), (2, 0.25))
        )
        is_shown = is_shown & ~is_away & ~(is_lost & (rows.role == "ball").to_numpy())
    moments, truth = hidden_moments(full, is_shown, _MOMENTS_PER_S * full.frames.time_s.diff().median(), rng)
    return moments.features(), (truth - moments.straight) * moments.turn, moments.scale_m


def loss(found: Tensor, offset_m: Tensor, scale_m: Tensor) -> dict[str, Tensor]:
    """The mean distance, and the pinball loss that makes sigma a quantile of it."""
    error_m = ((found[..., :2] * scale_m - offset_m).square().sum(-1) + 1e-4).sqrt()
    beyond_m = error_m.detach() - found[..., 2] * scale_m[..., 0]
    return {"error": error_m.mean(), "sigma": (beyond_m * (_WITHIN_SIGMA - (beyond_m < 0).float())).mean()}
